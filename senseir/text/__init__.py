"""From text to tokens, terms and passages."""
