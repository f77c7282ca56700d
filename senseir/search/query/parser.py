"""The query language. Whatever is not valid syntax is plain words, so punctuation never fails.

group        = alternatives*
alternatives = conjunction ("OR" conjunction)*
conjunction  = operand (("AND" | "NOT" | "AND" "NOT") operand)*
operand      = ["NOT"] ["+" | "-"] [field ":"] (word | '"' word* '"' ["~" slop] | "(" group ")") ["^" weight]
word         = pattern | ["="] text ["#" alternative ("," alternative)*]
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real

from senseir.errors import UsageError
from senseir.limits import MAX_QUERY_CONSTRAINTS, MAX_QUERY_NESTING
from senseir.search.query.tree import Clause, Group, Occur, QuotedPhrase, Word

_OPENING_QUOTES = '"“”„«»‹›‚「『《〝＂｢'
_QUOTES = _OPENING_QUOTES + "」』》〞〟｣"
_QUOTED = "|".join([
    r'(?:(?<!\d)"|[“„]|(?<![^\s(:+-])”(?=\w))[^"“”„]*+["”“]',  # 12" is inches
    "〝[^〝〞〟]*+[〞〟]",
    *(f"{a}[^{a}{b}]*+{b}" for a, b in ("«»", "»«", "‹›", "›‹", "‚‘", "「」", "『』", "《》", "＂＂", "｢｣")),
])  # fmt: skip

# Every query is tested with this. Starting with one character class lets the regex engine skip ahead quickly.
MAY_HAVE_SYNTAX = re.compile(
    rf"[{_OPENING_QUOTES}#*:^?+=AON-](?:(?<=[{_OPENING_QUOTES}#*:^])|(?<=\?)\w|(?<=[-+=])(?<![^\s(].)"
    r"|(?<=\bA)ND\b|(?<=\bO)R\b|(?<=\bN)OT\b)"
)

_WEIGHT = r"\^ (?P<{}> \d{{1,6}} (?:\.\d{{1,6}})? | \.\d{{1,6}} ) (?= [.,;?!]* (?: [\s)] | $ ) )"
_IN_WORD = rf"[^\s(){_QUOTES}]"
_LEXEME = re.compile(
    rf"""
    (?<![^\s(){_QUOTES}]) (?P<operator> AND | OR | NOT ) (?=[\s({_OPENING_QUOTES}])
    | (?P<close> \) ) (?: {_WEIGHT.format("group_weight")} )?
    | (?: (?<![^\s(])  # there is no sign in -5 or --all
          (?P<sign> \+ (?=[^\s+]) | - (?=[^\W\d]|[({_OPENING_QUOTES}]|(?:=|[*?]+)\w) ) )?
      (?: (?<![^\s(+-]) (?P<field> [^\W\d][\w.-]{{0,99}} ) : (?=[\w(={_OPENING_QUOTES}]|[*?]+\w) )?
      (?: (?P<open> \( )
        | (?P<phrase> {_QUOTED} ) (?: ~ (?P<slop> \d{{1,6}} ) (?!\d) )?
          (?: {_WEIGHT.format("phrase_weight")} )?
        | (?P<word> {_IN_WORD}++ (?: \( {_IN_WORD}*+ \) {_IN_WORD}*+ )*+ ) )  # "f(x)" is one word
    """,
    re.VERBOSE,
)
_WEIGHTED_WORD = re.compile(rf"(?P<word> [^^]+ ) {_WEIGHT.format('weight')} [.,;?!]*", re.VERBOSE)
CHUNK = re.compile(r"\S+")
_CLOSING = ".,;:?!)]"
_SHORT_FLAG = re.compile(r"[A-Za-z][.,;:?!)\]]*")

# A pin may quote a sense's name. But the second quote in `"learn C#" now` closes a phrase, so a quoted name
# may neither start with a space nor follow a single letter and #.
_QUOTED_NAME, _BARE_NAME = rf"(?=.[^\s,;:)\]~^])(?:{_QUOTED})", rf"[^\s(),#{_QUOTES}]++"
_NAMES = rf"(?:{_BARE_NAME},)*+{_QUOTED_NAME}"
_QUOTED_PIN = re.compile(rf"#(?<=[^\s#{_QUOTES}]#)(?<!\b[A-Za-z]#){_NAMES}(?:,{_NAMES})*+")
_PIN = re.compile(r"([^#]*[^#(\[])#((?:(?<=\w\w#)|(?=[\w-]))(?=[^#]*\w)[^#]+)")

_WILDCARD = re.compile(r"[^*(\[]\*|[*?]\w")
# These are no wildcards: Markdown's **bold**, 2*3, a question mark without its space, and parts of a URL.
_NO_WILDCARD = re.compile(r"\*\*|^[\d.]+(?:\*[\d.]+)+$|[a-z]\?+[A-Z]|\?\w+=|://")
_EMPHASIS = re.compile(
    rf"(?<![^\s(\[{_QUOTES}])\*(?=\w)((?:(?!\s(?:AND|OR|NOT)\s|\s[-+]\w)[^*\n])++)(?<=\S)\*(?!\w)"
)
_SIGNS = {"+": Occur.REQUIRED, "-": Occur.EXCLUDED}

FindField = Callable[[str], str | None]
"""Returns the stored name of a field that can be searched, or None if `name:` is only a word."""


def parse(query: str, find_field: FindField) -> Group:
    return _Parser(query, find_field).group(0)


def plain_words(query: str) -> Group:
    """Read a query as if it had no syntax."""
    return Group(tuple(Clause(Word(word[0], word.start())) for word in CHUNK.finditer(query)))


def literal_query(text: str) -> str:
    """Return a query for a text such as a title. One that could be read as syntax becomes a phrase."""
    if not MAY_HAVE_SYNTAX.search(text):
        return text
    return '"' + " ".join(re.sub(f"[{_QUOTES}#*?=^]", " ", text).split()) + '"'


def weighted_words(weights: Mapping[str, float]) -> tuple[str, Group]:
    """Return a query of weighted words as text to display, and as a tree. A word of weight 0 is dropped."""
    for text, weight in weights.items():
        if not (isinstance(text, str) and isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise UsageError(
                f"A query's weights map words to numbers from 0 up, not {text!r:.60} to {weight!r:.60}."
            )
    clauses = tuple(Clause(Word(text), weight=float(weight)) for text, weight in weights.items() if weight)
    return " ".join(f"{clause.node}^{clause.weight:g}" for clause in clauses), Group(clauses)


def _paired(lexemes: list[re.Match[str]]) -> list[re.Match[str]]:
    """Drop unmatched brackets. A field's name before one is kept as a word."""
    opened, lone = [], set()
    for place, lexeme in enumerate(lexemes):
        if lexeme["open"]:
            opened.append(place)
        elif lexeme["close"] and opened:
            opened.pop()
        elif lexeme["close"]:
            lone.add(place)
    for place in opened:
        if name := lexemes[place]["field"] and _LEXEME.match(
            lexemes[place].string, *lexemes[place].span("field")
        ):
            lexemes[place] = name
        else:
            lone.add(place)
    return [lexeme for place, lexeme in enumerate(lexemes) if place not in lone]


def _weight(written: str | None) -> float:
    return float(written or 1)


def _pin_alternatives(pin: str) -> tuple[str, ...]:
    written = dict.fromkeys(re.findall(f"{_QUOTED_NAME}|{_BARE_NAME}", pin))
    if len(written) > MAX_QUERY_CONSTRAINTS:
        raise UsageError(f"A pin lists more than {MAX_QUERY_CONSTRAINTS} senses. List fewer.")
    return tuple(text[1:-1] if text[0] in _QUOTES else text for text in written)


def _required_if(clauses: list[Clause], test: Callable[[list[bool]], bool]) -> Occur:
    return Occur.REQUIRED if test([clause.occur is Occur.REQUIRED for clause in clauses]) else Occur.OPTIONAL


class _Parser:
    """Recursive descent. An operator with nothing to join is an ordinary word, as in "Portland OR"."""

    def __init__(self, query: str, find_field: FindField) -> None:
        self._query, self._find_field, self._place = query, find_field, 0
        # A quoted pin is masked by as many letters, so that the lexer reads it as part of its word.
        self._masked = _QUOTED_PIN.sub(lambda pin: "#".ljust(len(pin[0]), "x"), query)
        self._lexemes = _paired(list(_LEXEME.finditer(self._masked)))
        self._emphasis_by_star = {
            star: found[1] for found in _EMPHASIS.finditer(query) for star in (found.start(), found.end() - 1)
        }

    def _has_more(self, ahead: int = 0) -> bool:
        return self._place + ahead < len(self._lexemes) and not self._lexemes[self._place + ahead]["close"]

    def _is_at(self, operator: str) -> bool:
        return self._has_more(1) and self._lexemes[self._place]["operator"] == operator

    def _take(self, operator: str) -> bool:
        found = self._is_at(operator)
        self._place += found
        return found

    def group(self, depth: int) -> Group:
        if depth > MAX_QUERY_NESTING:
            raise UsageError(f"The query has brackets more than {MAX_QUERY_NESTING} deep. Use fewer.")
        clauses = []
        while self._has_more():
            clauses += self._alternatives(depth)
        return Group(tuple(clauses))

    def _alternatives(self, depth: int) -> list[Clause]:
        """Alternatives are required if each of them would be, as in "grey heron" OR "little egret"."""
        options = [self._conjunction(depth)]
        while self._take("OR"):
            options.append(self._conjunction(depth))
        if len(options) == 1:
            return options[0]
        joined = [Clause(Group(tuple(clauses)), _required_if(clauses, any)) for clauses in options]
        either = Group(tuple(replace(clause, occur=Occur.OPTIONAL) for clause in joined))
        return [Clause(either, _required_if(joined, all))]

    def _conjunction(self, depth: int) -> list[Clause]:
        clauses, needs_all = self._operand(depth), False
        while (is_and := self._take("AND")) or self._is_at("NOT"):
            needs_all |= is_and
            clauses += self._operand(depth)
        if not needs_all:
            return clauses
        return [replace(one, occur=Occur.REQUIRED) if one.occur is Occur.OPTIONAL else one for one in clauses]

    def _operand(self, depth: int) -> list[Clause]:
        is_negated = False
        while self._take("NOT"):
            is_negated = not is_negated
        lexeme = self._lexemes[self._place]
        self._place += 1
        field = self._find_field(lexeme["field"]) if lexeme["field"] else None
        before = []
        if lexeme["field"] and not field and not lexeme["word"]:
            before = [Clause(Word(lexeme["field"], lexeme.start("field")))]
        clause = self._clause(lexeme, field, depth)
        occur = Occur.EXCLUDED if is_negated else _SIGNS.get(lexeme["sign"], clause.occur)
        node = clause.node
        if isinstance(node, Group) and occur is Occur.OPTIONAL and node.only_excludes:  # bank (NOT loan)
            return [*before, *(replace(inner, field=inner.field or field) for inner in node.clauses)]
        if (
            lexeme["sign"] == "-"
            and not (field or is_negated)
            and isinstance(node, Word)
            and node.is_ordinary
        ):
            if _SHORT_FLAG.fullmatch(node.text):
                return [replace(clause, node=replace(node, is_flag=True))]
            clause = replace(clause, may_be_flag=True)
        return [*before, replace(clause, occur=occur, field=field)]

    def _clause(self, lexeme: re.Match[str], field: str | None, depth: int) -> Clause:
        """A phrase is required, as on the web, and so are brackets around anything that is."""
        if lexeme["open"]:
            group, close = self.group(depth + 1), self._lexemes[self._place]
            self._place += 1
            return Clause(group, _required_if([*group.clauses], any), weight=_weight(close["group_weight"]))
        if lexeme["phrase"]:
            chunks = CHUNK.finditer(self._masked, lexeme.start("phrase") + 1, lexeme.end("phrase") - 1)
            phrase = QuotedPhrase(tuple(self._word(*one.span()) for one in chunks), int(lexeme["slop"] or 0))
            return Clause(phrase, Occur.REQUIRED, weight=_weight(lexeme["phrase_weight"]))
        start = lexeme.start(
            "operator" if lexeme["operator"] else "field" if lexeme["field"] and not field else "word"
        )
        weighted = _WEIGHTED_WORD.fullmatch(self._masked, start, lexeme.end())
        if weighted and not weighted["word"].isdecimal():  # 10^6 is a number
            return Clause(self._word(*weighted.span("word")), weight=_weight(weighted["weight"]))
        return Clause(self._word(start, lexeme.end()))

    def _word(self, start: int, end: int) -> Word:
        text = self._query[start:end]
        if not any(map(str.isalnum, text)):
            return Word(text, start)
        is_exact = text[0] == "=" and text[1] != "="
        text, start = text[is_exact:], start + is_exact
        bare = self._masked[start:end].rstrip(_CLOSING)
        if pinned := _PIN.fullmatch(bare):
            pin = text[slice(*pinned.span(2))]
            return Word(pinned[1], start, is_exact=is_exact, pin=pin, pin_alternatives=_pin_alternatives(pin))
        if _WILDCARD.search(bare) and not _NO_WILDCARD.search(bare):
            stars = (start + bare.find("*"), start + bare.rfind("*"))
            emphasis = next(filter(None, map(self._emphasis_by_star.get, stars)), "")
            return Word(bare, start, is_wildcard=True, emphasis=emphasis)
        return Word(text, start, is_exact=is_exact)
