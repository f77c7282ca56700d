"""Words and senses as people read and edit them: labels, examples, concordances and spellings."""
