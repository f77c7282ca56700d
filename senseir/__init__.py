"""A search engine that learns the senses of words from your own documents."""
