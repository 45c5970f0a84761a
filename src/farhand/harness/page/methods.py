"""Every method that the page may call, with its arguments checked against the handler's signature."""

from typing import Any, ClassVar

from pydantic import ConfigDict, ValidationError, validate_call

from farhand.errors import InputError
from farhand.gate.caller import Actor, Caller
from farhand.harness.page import (
    audit,
    changes,
    conversation,
    desktop,
    folders,
    form,
    forwards,
    guide,
    jobs,
    logs,
    mentions,
    remembered,
    servers,
    settings,
    signing_in,
    terminals,
)
from farhand.harness.wire import Call, Method
from farhand.servers.server import describe_problem

HANDLERS: dict[str, Method] = {
    **servers.METHODS,
    **form.METHODS,
    **folders.METHODS,
    **jobs.METHODS,
    **terminals.METHODS,
    **forwards.METHODS,
    **remembered.METHODS,
    **signing_in.METHODS,
    **settings.METHODS,
    **logs.METHODS,
    **mentions.METHODS,
    **guide.METHODS,
    **audit.METHODS,
    **changes.METHODS,
    **conversation.METHODS,
    **desktop.METHODS,
}
_checked = validate_call(config=ConfigDict(strict=True, arbitrary_types_allowed=True))
_CHECKED = {name: _checked(handler) for name, handler in HANDLERS.items()}


class _Person(Caller):
    door: ClassVar[str] = "page"


async def answer(call: Call, method: Any, params: Any) -> Any:
    if not (isinstance(method, str) and method in _CHECKED and isinstance(params, dict)):
        raise InputError(f"Farhand has no method {method!r} with such arguments. Reload the page.")
    call.client = call.client.acting_for(_Person(actor=Actor.PERSON))
    try:
        return await _CHECKED[method](call, **params)
    except ValidationError as error:
        raise InputError(describe_problem(error)) from None
