"""Tables in LaTeX that fit the page, and compile under any engine whatever their text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\, these would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# What pdfTeX can print in its default font encoding: most Latin letters, and a few signs.
_PRINTABLE = re.compile("(?![ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ])[À-ſ–—‘’“”…±°µ§]")
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"  # TeX has no command for those that look like Latin letters
_BREAK_POINT = re.compile(r"\\ifdefined.*?\\fi\{\}|\$\\\w+\$|\\text\w+\{\}|\\[\W_]|[/.,=]|[^\W_]{14}")
_MARKUP = re.compile(r"\\text(?:bf|superscript)|\\[A-Za-z]+(?=\{\})|\\(?=\W|_)|[{}]")

# An article's line is 345 points, which is about 72 characters in \small. A column's margins take three more.
_LINE_CHARACTERS, _MARGIN_CHARACTERS = 68, 3
_NAME_CHARACTERS = 26  # a longer name is wrapped


def _character(character: str) -> str:
    if character.isascii():
        return _ESCAPES.get(character, character if character.isprintable() else " ")
    if _PRINTABLE.match(character):
        return character
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].replace("LAMDA", "LAMBDA")
        return rf"$\{name.lower() if character.islower() else name.title()}$"
    # pdfTeX stops at a character that it has no font for, so it prints the code point.
    return rf"\ifdefined\Uchar {character}\else{{[U+{ord(character):04X}]}}\fi{{}}"


def latex_escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _width(cell: str) -> int:
    return len(_MARKUP.sub("", cell))


def _column_groups(widths: Sequence[int], room: int) -> Iterator[list[int]]:
    group: list[int] = []
    for column, width in enumerate(widths):
        if group and sum(widths[one] + _MARGIN_CHARACTERS for one in group) + width > room:
            yield group
            group = []
        group.append(column)
    yield group


def latex_tables(environment: str, rows: Sequence[Sequence[str]], names: int) -> Iterator[str]:
    """Yield as many tables as the columns need. Each repeats the first `names` columns."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    limit = _NAME_CHARACTERS if names == 1 else _NAME_CHARACTERS * 2 // 3
    wrapped = rf">{{\raggedright\arraybackslash}}p{{{limit // 2}em}}"
    layout = "".join("l" if width <= limit else wrapped for width in widths[:names])
    room = _LINE_CHARACTERS - sum(min(width, limit) + _MARGIN_CHARACTERS for width in widths[:names])
    for group in _column_groups(widths[names:], room):
        lines = []
        for row in rows:
            labels = [_breakable(row[at]) if widths[at] > limit else row[at] for at in range(names)]
            lines.append(" & ".join([*labels, *(row[names + column] for column in group)]) + r" \\")
        begin = rf"\begin{{{environment}}}{{{layout}{'l' * len(group)}}}"
        body = [r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"]
        yield "\n".join([begin, *body, rf"\end{{{environment}}}"])


def _breakable(name: str) -> str:
    """A run's name is often a path with no spaces, so let it wrap after punctuation and inside long words."""
    return _BREAK_POINT.sub(r"\g<0>\\allowbreak{}", name)
