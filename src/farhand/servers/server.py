"""One registered server, as `config.toml` describes it."""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from farhand.errors import InputError
from farhand.ssh.destination import Destination, Transport

# An alias is a folder's name, the host of an ssh:// path, and the left of ALIAS:PATH.
_ALIAS = re.compile(r"\w[\w.@+-]{0,99}")


class Server(BaseModel, extra="forbid", frozen=True):
    alias: str
    host: str
    port: int | None = None
    user: str | None = None
    identity: str | None = None
    tags: tuple[str, ...] = ()
    description: str = ""
    transport: Transport = "ssh"
    options: tuple[str, ...] = ()
    driver: Literal["auto", "shell"] = "auto"
    trusted: bool = False
    always_ask: bool | None = None
    """Unset means the global setting; so does an unset `read_only_allowlist`."""
    read_only_allowlist: tuple[str, ...] | None = None

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        """Build a server from what someone typed, or raise `InputError`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(describe_problem(error)) from None

    @property
    def destination(self) -> Destination:
        return Destination(
            self.alias, self.host, self.port, self.user, self.identity, self.options, self.transport
        )

    @field_validator("alias")
    @classmethod
    def _check_alias(cls, alias: str) -> str:
        if not _ALIAS.fullmatch(alias):
            raise ValueError(f"{alias!r} cannot be an alias: use letters, digits and . _ - + @, no spaces.")
        return alias

    @model_validator(mode="after")
    def _check_destination(self) -> Self:
        try:
            _ = self.destination
        except InputError as error:
            raise ValueError(str(error)) from None
        return self


def describe_problem(error: ValidationError) -> str:
    """pydantic's first complaint as one sentence, without the rejected value, which may be a secret."""
    problem = error.errors()[0]
    if problem["type"] == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{field} is not a known name."
    return f"{field}: {problem['msg']}."
