"""The languages that have a Snowball stemmer, and their stop words."""

import tomllib
from importlib.resources import files

from senseir.errors import UsageError

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_UNSTEMMED = {"ja": "japanese", "ko": "korean", "th": "thai", "zh": "chinese"}
# The languages that write words together, each with the fewest letters that the rest of such a word has.
# Arabic joins prepositions and pronouns of one letter, which its stemmer often leaves on.
COMPOUNDING = dict.fromkeys(("da", "de", "et", "fi", "hu", "nl", "no", "sv"), 3) | {"ar": 1}
ELIDING = {"ca", "fr", "ga", "it"}  # an apostrophe stands between two words, as in "l'eau"
_CODES = {name: code for code, name in (STEMMERS | _UNSTEMMED).items()} | {"nb": "no", "nn": "no"}


def language_code(language: str) -> str:
    """Return the ISO 639-1 code for a code, a locale such as pt-BR, or an English name."""
    name = language.strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name, name)
    if code not in STEMMERS and code not in _UNSTEMMED:
        known = ", ".join(sorted(STEMMERS | _UNSTEMMED))
        raise UsageError(f"Unknown language {language!r}. Give an English name or one of: {known}.")
    return code


def stop_words(code: str) -> list[str]:
    """Return a language's function words."""
    lists = tomllib.loads(files(__package__).joinpath("stop_words.toml").read_text("utf-8"))
    # In the unstemmed languages tokens are characters, and the Latin words among them are mostly English.
    return sorted(lists["en" if code in _UNSTEMMED else code].split())
