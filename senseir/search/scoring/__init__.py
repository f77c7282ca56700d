"""Finding the best documents for weighted terms, from the postings."""
