"""The query language. Whatever is not valid syntax is plain words, so parsing never fails."""

import re
from dataclasses import dataclass

MAY_HAVE_SYNTAX = re.compile(r"""["“”„#*:]|(?<!\S)(?:[+-]|AND\s|NOT\s)""")

_CLAUSE = re.compile(
    r"""
    (?: (?<!\S) (?P<sign> \+ (?=[\w"“„]) | - (?=[^\W\d]|["“„]) ) )?  # "-5" is a number, "--all" a word
    (?: (?<![^\s+-]) (?P<title> (?i:title): ) (?=[\w"“„]) )?
    (?: (?<![\d]) ["“„] (?P<phrase> [^"“”„]* ) ["”“]                 # 12" is inches
      | (?P<chunk> [^\s"“”„]+ ) )
    """,
    re.VERBOSE,
)
_PIN = re.compile(r"([^#]*[^#(\[])#([\w-]+)[.,;?!)\]]*")
_PREFIX = re.compile(r"([^*]*[^*(\[])\*[.,;?!)\]]*")


@dataclass(frozen=True)
class Clause:
    text: str
    required: bool = False
    excluded: bool = False
    in_title: bool = False
    is_prefix: bool = False
    pin: str | None = None  # a sense's number or name


def parse(query: str) -> list[Clause]:
    """A quoted phrase is required, as on the web. A signed clause, such as `-e-mail`, is a phrase too."""
    clauses = []
    for match in _CLAUSE.finditer(query):
        is_phrase = match["phrase"] is not None
        text = match["phrase"] if is_phrase else match["chunk"]
        pinned = None if is_phrase else _PIN.fullmatch(text)
        prefixed = None if is_phrase else _PREFIX.fullmatch(text)
        marked = pinned or prefixed
        clauses.append(
            Clause(
                marked[1] if marked else text,
                required=match["sign"] == "+" or (is_phrase and not match["sign"]),
                excluded=match["sign"] == "-",
                in_title=bool(match["title"]),
                is_prefix=bool(prefixed and not pinned),
                pin=pinned[2] if pinned else None,
            )
        )
    return clauses
