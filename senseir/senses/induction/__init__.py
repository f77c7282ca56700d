"""Finding each word's clusters and senses, without labels."""
