"""What does this occurrence mean? Arrays in and out; no files."""
