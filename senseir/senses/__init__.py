"""Learning senses, and tagging occurrences with them. Everything here takes and returns arrays."""
