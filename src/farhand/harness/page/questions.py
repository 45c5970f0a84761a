"""Every question that the page may ask, with its arguments checked against the handler's signature."""

from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

from farhand.errors import InputError
from farhand.harness.page import folders, form, jobs, mentions, reading, servers, settings
from farhand.harness.wire import Call, Method
from farhand.servers.server import describe_problem

HANDLERS: dict[str, Method] = {
    **servers.QUESTIONS,
    **form.QUESTIONS,
    **folders.QUESTIONS,
    **jobs.QUESTIONS,
    **settings.QUESTIONS,
    **mentions.QUESTIONS,
    **reading.QUESTIONS,
}
_checked = validate_call(config=ConfigDict(strict=True, arbitrary_types_allowed=True))
_CHECKED = {name: _checked(handler) for name, handler in HANDLERS.items()}


async def answer(call: Call, method: Any, params: Any) -> Any:
    if not (isinstance(method, str) and method in _CHECKED and isinstance(params, dict)):
        raise InputError(f"Farhand has no question {method!r} with such arguments. Reload the page.")
    try:
        return await _CHECKED[method](call, **params)
    except ValidationError as error:
        raise InputError(describe_problem(error)) from None
