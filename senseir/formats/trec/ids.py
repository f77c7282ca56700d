"""Ids in the whitespace-separated files of TREC: escaping them, and matching topic numbers."""

import re
from urllib.parse import quote

# Everything at which str.split splits, since other tools read run files with it.
_BLANKS = " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_BLANKS += "".join(map(chr, range(0x2000, 0x200B)))
_BLANK_OF_CODE = {quote(blank)[1:]: blank for blank in _BLANKS}
_ESCAPE = re.compile(f"%((?:25)*)({'|'.join(_BLANK_OF_CODE)})")
_BLANK = re.compile(r"\s")
_LETTERED_NUMBER = re.compile(r"(?:MB|C)([0-9]{3})", re.IGNORECASE)  # TREC's microblog track, and CLEF
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:\.0+)?")


def escape_id(identifier: str) -> str:
    """Percent-encode whitespace. A percent sign changes only where it would be read as such a code."""
    if "%" in identifier:
        identifier = _ESCAPE.sub(r"%25\1\2", identifier)
    return _BLANK.sub(lambda blank: quote(blank[0]), identifier)


def unescape_id(identifier: str) -> str:
    """Undo `escape_id`."""
    if "%" not in identifier:
        return identifier
    return _ESCAPE.sub(lambda code: "%" + code[0][3:] if code[1] else _BLANK_OF_CODE[code[2]], identifier)


def topic_number(identifier: str) -> str:
    """Return the number by which judgments know a topic: "51" for "051", "1" for "MB001", "41" for "C041"."""
    lettered = _LETTERED_NUMBER.fullmatch(identifier)
    return plain_number(lettered[1] if lettered else identifier)


def plain_number(identifier: str) -> str:
    """Return "51" for "051", and any id that is not a number as it is."""
    number = _WHOLE_NUMBER.fullmatch(identifier)
    return number[1].lstrip("0") or "0" if number else identifier
