"""Which encoding a file is in."""

import codecs
import re

# What Windows, Excel, Notepad and older Unix systems write. Rarer code pages only add wrong guesses.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "koi8-r", "iso8859-2"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5hkscs", "euc_jis_2004"),
)
_DECLARATION = re.compile(rb"""<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*["']?([\w-]+)""", re.I)
# Files that name the first of each pair are written in the second, and browsers read them so.
_SUPERSETS = {
    **{"iso8859-1": "cp1252", "iso8859-9": "cp1254", "shift_jis": "cp932", "euc_kr": "cp949"},
    **{"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "tis-620": "cp874"},
}
_CONCLUSIVE_CHARACTERS = 8  # this many valid multi-byte characters of UTF-8 do not occur by chance


def declared_encoding(markup: bytes) -> str | None:
    """Return the codec that HTML or XML names near its start."""
    found = _DECLARATION.search(markup, 0, 16_384)
    return codec_named(found[1].decode()) if found else None


def decode_markup(markup: bytes) -> str:
    """Decode a whole page by its declared or detected encoding, replacing bytes that do not fit."""
    return markup.decode(encoding_of(markup, declared_encoding(markup)), "replace").lstrip("\ufeff")


def codec_named(label: str) -> str | None:
    """Return the codec for a declared code page. Unicode and ASCII need no declaring, so they give None."""
    try:
        "a".encode(label)  # also refuses codecs that are not for text, such as base64
    except (LookupError, ValueError):
        return None
    name = codecs.lookup(label).name
    is_code_page = name.startswith(("cp", "iso", "mac", "koi", "euc", "gb", "big5", "shift", "tis"))
    return _SUPERSETS.get(name, name) if is_code_page else None


def _as_utf_8(sample: bytes) -> tuple[str, int, int]:
    """Return the text, and the numbers of its valid non-ASCII characters and of its invalid sequences."""
    text = sample.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return text, len(text) - len(text.encode("ascii", "ignore")) - damaged, damaged


def _is_mislabelled_utf_8(sample: bytes, declared: str) -> bool:
    """Detect a file that was converted to UTF-8 and still declares its old code page."""
    text, valid, damaged = _as_utf_8(sample)
    if valid >= _CONCLUSIVE_CHARACTERS * (damaged + 1):
        return True
    if damaged or not valid:
        return False
    if declared == "cp1252":  # many programs declare "ISO-8859-1" whatever they write
        return True
    try:  # text that came from the declared code page can be written in it again, and more briefly
        return len(text.encode(declared)) < len(sample)
    except UnicodeError:
        return False


def encoding_of(sample: bytes, declared: str | None = None) -> str:
    """Return the codec for a file that holds these bytes. A declared one wins over a guess."""
    if b"\0" not in sample[:100] and declared:
        return "utf-8" if _is_mislabelled_utf_8(sample, declared) else declared
    if b"\0" not in sample:
        # UTF-8 with a damaged spot is still UTF-8: read as a code page, all of it would be garbled silently.
        _, valid, damaged = _as_utf_8(sample)
        if damaged <= valid:
            return "utf-8"

    import chardet  # loads its models, which UTF-8 files never need

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_CANDIDATES, compat_names=False)
    return codecs.lookup(found["encoding"] or "utf-8").name
