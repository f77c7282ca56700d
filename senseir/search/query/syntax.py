"""The query language. Whatever is not valid syntax is plain words, so parsing never fails."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAY_HAVE_SYNTAX = re.compile(r"""["“”„#*:]|(?<!\S)(?:[+=-]|AND\s|NOT\s)""")

_CLAUSE = r"""
    (?: (?<!\S) (?P<sign> \+ (?=[\w"“„=.]) | - (?=[^\W\d]|["“„=]) ) )?  # "-5" is a number, "--all" a word
    (?: (?<![^\s+-]) (?P<field> {fields} ): (?=[\w"“„=.]) )?
    (?: (?<![\d]) ["“„] (?P<phrase> [^"“”„]* ) ["”“]                 # 12" is inches
      | (?P<chunk> [^\s"“”„]+ ) )
    """
_PIN = re.compile(r"([^#]*[^#(\[])#([\w-]+)[.,;?!)\]]*")
_PREFIX = re.compile(r"([^*]*[^*(\[])\*[.,;?!)\]]*")


@dataclass(frozen=True)
class Clause:
    text: str
    required: bool = False
    excluded: bool = False
    field: str | None = None
    is_exact: bool = False
    is_prefix: bool = False
    pin: str | None = None  # a sense's number or name

    @property
    def in_title(self) -> bool:
        return self.field == "title"


def parse(query: str, fields: Sequence[str] = ("title",)) -> list[Clause]:
    """A quoted phrase is required, as on the web. A signed clause, such as `-e-mail`, is a phrase too."""
    clauses, lowered = [], query.lower()
    named = {name.lower(): name for name in reversed(fields) if f"{name.lower()}:" in lowered}
    pattern = _CLAUSE.replace("{fields}", f"(?i:{'|'.join(map(re.escape, named)) or 'title'})")
    for match in re.finditer(pattern, query, re.VERBOSE):
        is_phrase = match["phrase"] is not None
        text = match["phrase"] if is_phrase else match["chunk"]
        is_exact = not is_phrase and text[0] == "=" and text[1:2].isalnum()
        text = text[is_exact:]
        pinned = None if is_phrase else _PIN.fullmatch(text)
        prefixed = None if is_phrase else _PREFIX.fullmatch(text)
        marked = pinned or prefixed
        clauses.append(
            Clause(
                marked[1] if marked else text,
                required=match["sign"] == "+" or (is_phrase and not match["sign"]),
                excluded=match["sign"] == "-",
                field=match["field"] and named.get(match["field"].lower(), "title"),
                is_exact=is_exact,
                is_prefix=bool(prefixed and not pinned),
                pin=pinned[2] if pinned else None,
            )
        )
    return clauses
