"""The passages of the documents that a query finds: which are best, and how they are shown."""
