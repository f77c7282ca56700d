"""Finding words by their spelling, and how common they are in the language."""
