"""What all operations share."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from senseir.index import Index
from senseir.web.answers import Csv
from senseir.web.api import shapes

CSV: dict[str, Any] = {
    "response_class": Csv,
    "status_code": 200,
    "responses": {"4XX": {"description": "Refused", "content": {"application/json": {}}}},
}


async def _latest(request: Request) -> Index:
    index: Index = request.app.state.latest()
    return index


Latest = Annotated[Index, Depends(_latest)]


def api_router(**options: Any) -> APIRouter:
    return APIRouter(
        prefix="/api", responses={"4XX": {"model": shapes.Error, "description": "Refused"}}, **options
    )
