"""The languages that have a Snowball stemmer, and their stop words."""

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
COMPOUNDING = {"da", "de", "et", "fi", "hu", "nl", "no", "sv"}
ELIDING = {"ca", "fr", "ga", "it"}  # an apostrophe stands between two words, as in "l'eau"
_CODES = {name: code for code, name in (STEMMERS | _UNSTEMMED).items()} | {"nb": "no", "nn": "no"}

# Function words only. Published English lists also drop "interest", "system", "bill" and "fire", which
# are just the words that have senses. The other four languages have no published list in our libraries.
_OWN_STOP_WORDS = {
    "en": """
        a about above across after afterwards again against all almost along already also although always am
        among amongst an and another any anybody anyone anything anywhere are aren't around as at be became
        because become becomes been before behind being below beside besides between beyond both but by can
        can't cannot could couldn't did didn't do does doesn't doing don't done down during each eg either
        else elsewhere enough etc even ever every everybody everyone everything everywhere except few for from
        further had hadn't has hasn't have haven't having he hence her here hereby herein hers herself him
        himself his how however i ie if in indeed into is isn't it its itself just many may me meanwhile might
        more moreover most mostly much must my myself namely neither never nevertheless no nobody none nor
        not nothing now nowhere of off often on once only onto or other others otherwise our ours ourselves
        out over own per perhaps please quite rather same several shall she should shouldn't since so some
        somebody somehow someone something sometimes somewhere such than that the their theirs them
        themselves then there thereafter thereby therefore therein these they this those though through
        throughout thus to together too toward towards under unless until up upon very via was wasn't we
        were weren't what whatever when whenever where whereas whereby wherein wherever whether which while
        who whoever whom whose why will with within without won't would wouldn't yet you your yours yourself
        yourselves
    """,
    "ne": "र को का की मा ले लाई बाट छ छन् हो थियो यो त्यो पनि तर वा नै भने म हामी उनी",
    "sr": """
        а али би да до за и из или је као на не од по са се су то у што
        a ali bi da do za i iz ili je kao na ne od po sa se su to u što
    """,
    "ta": "ஒரு மற்றும் இந்த அந்த இது அது என்று என அல்லது ஆனால் நான் அவர் உள்ள மேலும்",
    "yi": "און דער די דאס דאָס דעם אין פון פֿון צו מיט איז ניט נישט ער זי עס איך מיר זיי א אַ אן אַן אויף",
}


def language_code(language: str) -> str:
    """Return the ISO 639-1 code for a code, a locale such as pt-BR, or an English name."""
    name = language.strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name, name)
    if code not in STEMMERS and code not in _UNSTEMMED:
        known = ", ".join(sorted(STEMMERS | _UNSTEMMED))
        raise UsageError(f"Unknown language {language!r}. Give an English name or one of: {known}.")
    return code


def stop_words(code: str) -> list[str]:
    """Return the words on which the published lists agree, since each list alone holds content words."""
    if code in _UNSTEMMED:
        code = "en"  # their own tokens are characters, and the Latin words among them are mostly English
    if code in _OWN_STOP_WORDS:
        return sorted(set(_OWN_STOP_WORDS[code].split()))

    import stop_words as short_lists
    import stopwordsiso

    words = set(stopwordsiso.stopwords(code))
    short_code = "nb" if code == "no" else code
    if short_code in short_lists.LANGUAGE_MAPPING:
        words &= set(short_lists.get_stop_words(short_code))
    return sorted(words)
