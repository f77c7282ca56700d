"""Labels from parallel text: a word's translation tells its sense (Gale, Church and Yarowsky 1992)."""

from collections.abc import Iterable, Iterator, Mapping

from senseir.errors import UsageError
from senseir.formats.labels.examples import Label
from senseir.text.analyzer import Analyzer

TranslationTable = Mapping[str, Mapping[str, Iterable[str] | str]]
"""By word, then by the name of a sense: its translations."""


def _stems(analyzer: Analyzer, text: str) -> str:
    return f" {' '.join(analyzer.sequences([text])[0])} "  # the spaces let `in` match whole terms only


def labels_from_translations(
    pairs: Iterable[tuple[str, str]], table: TranslationTable, language: str, other_language: str
) -> Iterator[Label]:
    """Label the first sentence of each aligned pair by the translation that the second holds.

    Words match by stem, and a translation may be a phrase. A pair is passed over if it shows several senses.
    """
    ours, theirs = Analyzer(language), Analyzer(other_language)
    signs: dict[str, dict[str, list[str]]] = {}
    for word, senses in table.items():
        for sense, translations in senses.items():
            listed = [translations] if isinstance(translations, str) else translations
            stems = signs.setdefault(word, {})[sense] = [_stems(theirs, other) for other in listed]
            if not stems or not all(map(str.strip, stems)):
                raise UsageError(f"The sense {sense!r} of {word!r} needs a translation.")
    words = {word: _stems(ours, word) for word in signs}
    for sentence, translation in pairs:
        text = _stems(ours, sentence)
        used = [word for word, stem in words.items() if stem in text]
        other = _stems(theirs, translation) if used else ""
        for word in used:
            shown = [sense for sense, stems in signs[word].items() if any(stem in other for stem in stems)]
            if len(shown) == 1:
                yield Label(word, shown[0], sentence)
