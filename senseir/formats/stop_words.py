"""A user's own stop list."""

import re

from senseir.formats.io.files import FilePath, read_lines

_COMMENT = re.compile(r"\|.*|(?:^|\s)#.*")  # Snowball's lists use a bar, and Lucene's a hash
_WORD = re.compile(r"[^\s,;\"\[\]]+")


def read_stop_words(path: FilePath) -> list[str]:
    """Read words that stand on lines of their own, or between spaces or commas, with or without quotes."""
    words = (word for _, line in read_lines(path) for word in _WORD.findall(_COMMENT.sub("", line)))
    return [word[1:-1] if len(word) > 2 and word[0] == word[-1] == "'" else word for word in words]
