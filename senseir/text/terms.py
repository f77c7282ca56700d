"""How the different kinds of term are spelled in an index.

run         a word's stem
_the        a stop word, which has no postings
aids^aid    a word that is written in capitals, and its stem
author:lee  any of these in a named field; the title's name is empty
"e-mail     in a query only: something that is counted from the tokens, and has no stored postings
"""

STOP = "_"
"""Starts the term of a stop word, which keeps "will" apart from the stem of "willing"."""

CAPITALS = "^"

TITLE = ":"
"""Starts the term under which a word is indexed a second time when it stands in a title."""

COUNTED = '"'

_ESCAPES = str.maketrans('_^:"@\0', "＿＾：＂＠␀")  # normalising leaves none of these in a word


def escape(name: str) -> str:
    """Replace the marks above, and an encoder's "@", in a field's name or a pre-tokenised word."""
    return name.translate(_ESCAPES)


def field_prefix(field: str) -> str:
    """Return what stands before a term in this field."""
    return TITLE if field == "title" else f"{escape(field) or ' '}:"


def term_prefix(field: str | None) -> str:
    """Do as field_prefix(), but return "" for no field and for the text, which use the plain postings."""
    return "" if field is None or field == "text" else field_prefix(field)


def bare(term: str) -> str:
    """Return a term without its field or its capitals."""
    return term.rpartition(":")[2].rpartition(CAPITALS)[2]
