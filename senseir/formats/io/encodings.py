"""Which encoding a file is in."""

import codecs

# What Windows, Excel and Notepad write. Rarer code pages would only add wrong answers for short files.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "koi8-r"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5hkscs", "euc_jis_2004"),
)


def encoding_of(sample: bytes) -> str:
    """Return the codec for a file that holds these bytes."""
    # UTF-8 with a damaged spot is still UTF-8: read as a code page, all of it would be garbled silently.
    text = sample.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    if b"\0" not in sample and 2 * damaged <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"

    import chardet  # loads its models, which UTF-8 files never need

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_CANDIDATES, compat_names=False)
    return codecs.lookup(found["encoding"] or "utf-8").name
