"""What is in this file? Documents, topics, qrels and runs."""
