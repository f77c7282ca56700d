from senseir.cli import main

main()
