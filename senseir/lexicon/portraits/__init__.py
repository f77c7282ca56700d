"""What shows a sense to people: its key words, collocates, set phrases and examples."""
