"""JSON and CSV responses."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

import orjson
from starlette.responses import Response, StreamingResponse

_ROWS_AT_ONCE = 500  # each chunk of a stream costs a thread switch


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content, option=orjson.OPT_NON_STR_KEYS)


class Csv(StreamingResponse):
    media_type = "text/csv"


def refusal(status: int, message: str) -> Json:
    return Json({"detail": message.encode(errors="replace").decode()}, status)


def download(name: str, rows: Iterator[bytes]) -> Csv:
    file = quote("".join(c if c.isalnum() else "-" for c in name[:60]).strip("-") or "results")
    pieces = iter(lambda: b"".join(islice(rows, _ROWS_AT_ONCE)), b"")
    return Csv(pieces, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{file}.csv"})
