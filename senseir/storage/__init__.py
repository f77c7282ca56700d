"""What is on disk, and how does it change safely?"""
