"""Teaching an index senses: by labels and a thesaurus when it is built, and by edits afterwards."""
