"""What a model tool is. The MCP server and the harness plugin publish the same ones."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, Field, ValidationError

from farhand.client.client import Client
from farhand.errors import InputError
from farhand.gate.caller import Caller
from farhand.servers.server import describe_problem
from farhand.settings import Settings
from farhand.workspace.pictures import Picture


class Arguments(BaseModel, extra="forbid"):
    """Subclasses keep to flat fields with descriptions, which every client's schema dialect accepts."""


Encoding = Annotated[
    str | None,
    Field(description="Such as gbk, shift-jis or latin-1. Default: the server's setting, else UTF-8."),
]


@dataclass(frozen=True)
class Result:
    """What a tool returns. One that refuses or cannot run raises a `FarhandError` instead."""

    text: str
    """What the model reads."""
    data: dict[str, Any] = field(default_factory=dict)
    """The same facts as JSON, for programs."""
    jpeg: bytes | None = field(default=None, repr=False)
    """A screenshot."""
    image: Picture | None = field(default=None, repr=False)
    """That, or an image that was read: its `data` and `media_type`."""

    def __post_init__(self) -> None:
        if self.jpeg:
            object.__setattr__(self, "image", Picture(self.jpeg, "image/jpeg"))


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    handler: Callable[[Client, A], Awaitable[Result]]
    read_only: bool = False
    destructive: bool = True
    """Whether it can change or remove what exists, as opposed to only adding."""
    returns_image: bool = False
    offered: Callable[[Settings], bool] = lambda _: True
    instructions: str = ""
    """Added once to the model's standing instructions while the tool is offered."""

    @property
    def schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        plain: dict[str, Any] = _plain(schema, schema.pop("$defs", {}))
        plain.pop("description", None)
        return plain

    async def call(self, client: Client, arguments: dict[str, Any]) -> Result:
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise InputError(f"Bad arguments for {self.name}: {describe_problem(error)}") from None
        client = client.acting_for(tool=self.name)
        await client.begin()
        return await self.handler(client, checked)


def Context(caller: Caller, fleet: Any, files: object) -> Client:
    """What programs written for 0.1 pass to `Tool.call`. New ones use `Client.call_tool`."""
    return _client_over(fleet).acting_for(caller)


_client_over = lru_cache(Client.over)


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """pydantic's schema without references, titles, or `null` for what may simply be left out."""
    schema = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if "$ref" in schema:
        return _plain(definitions[schema.pop("$ref").rpartition("/")[2]] | schema, definitions)
    if "anyOf" in schema:
        [kind] = [option for option in schema.pop("anyOf") if option != {"type": "null"}]
        return _plain(kind | schema, definitions)
    if "items" in schema:
        schema["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {
            name: _plain(each, definitions) for name, each in schema["properties"].items()
        }
    return schema
