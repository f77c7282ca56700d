"""What are this word's senses, and where is each used? Senses as people read and edit them."""
