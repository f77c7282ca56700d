"""How a request reaches the function of its operation."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_origin, get_type_hints
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError, create_model

from senseir.web.answers import Csv
from senseir.web.api.parameters import Parameters
from senseir.web.latest import ServedIndex

CSV: dict[str, Any] = {
    "response_class": Csv,
    "status_code": 200,
    "responses": {"4XX": {"description": "Refused", "content": {"application/json": {}}}},
}
_REFUSED = {"model": create_model("Error", detail=str), "description": "Refused"}


async def _latest(request: Request) -> ServedIndex:
    index: ServedIndex = request.app.state.latest()
    return index


Latest = Annotated[ServedIndex, Depends(_latest)]


class _Operation(APIRoute):
    """Calls a function of `(index, asked)`, where the type of `asked` declares the parameters.

    FastAPI reads a query string one declared parameter at a time, which takes longer than a search. So this
    class gives the whole query string of a GET to pydantic. FastAPI still writes the OpenAPI description.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        if self.methods != {"GET"} or self.dependencies:
            return super().get_route_handler()
        model: type[Parameters] = get_type_hints(self.endpoint)["asked"]
        lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}
        answer: Callable[[ServedIndex, Parameters], Response] = self.endpoint

        async def handle(request: Request) -> Response:
            given = parse_qs(request.scope["query_string"].decode("latin-1"), keep_blank_values=True)
            values = {name: texts if name in lists else texts[-1] for name, texts in given.items()}
            try:
                asked = model.model_validate(values)
            except ValidationError as error:
                faults = [fault | {"loc": ("query", *fault["loc"])} for fault in error.errors()]
                raise RequestValidationError(faults) from None
            index = await _latest(request)
            if asked.is_quick(index):
                return answer(index, asked)
            return await run_in_threadpool(answer, index, asked)

        return handle


def api_router(**options: Any) -> APIRouter:
    return APIRouter(
        prefix="/api",
        route_class=_Operation,
        responses={"4XX": _REFUSED},
        generate_unique_id_function=lambda route: route.name,
        **options,
    )
