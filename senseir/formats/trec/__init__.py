"""What the files of topics, judgments and runs have in common."""
