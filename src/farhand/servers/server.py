"""One registered server, as `config.toml` describes it."""

import re
import unicodedata
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator

from farhand.errors import InputError
from farhand.settings import Number
from farhand.ssh.destination import Destination, Transport, objection

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# An alias is a folder's name, the host of an ssh:// path, the left of ALIAS:PATH, and an argument.
_ALIAS = re.compile(r"(?!-|\.+\Z)[^\s/\\:]+")
_ALIAS_BYTES = 200


class Server(BaseModel, extra="forbid", frozen=True):
    alias: str
    host: str
    port: Number | None = None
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
    def checked(cls, /, **fields: Any) -> Self:
        """Build a server from what someone typed, or raise `InputError`."""
        try:
            return cls.model_validate(fields)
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
        if not (_ALIAS.fullmatch(alias) and alias.isprintable()):
            raise ValueError(
                f"{alias[:80]!r} cannot be an alias: it may hold no whitespace, slash or colon, "
                "start with a dash, or be dots alone."
            )
        if len(alias.encode()) > _ALIAS_BYTES:
            raise ValueError(f"An alias may be at most {_ALIAS_BYTES} bytes long.")
        return alias

    @field_validator("host", "port", "user", "identity", "options")
    @classmethod
    def _check_destination(cls, value: Any, info: ValidationInfo) -> Any:
        if problem := objection(str(info.field_name), value):
            raise ValueError(problem)
        return value

    @field_validator("tags", "read_only_allowlist")
    @classmethod
    def _check_words(cls, words: tuple[str, ...] | None, info: ValidationInfo) -> tuple[str, ...] | None:
        if words and not all(word.strip() and word.isprintable() for word in words):
            raise ValueError(f"An entry of {info.field_name} is empty or holds a control character.")
        return words and tuple(dict.fromkeys(word.strip() for word in words))

    @field_validator("description")
    @classmethod
    def _check_description(cls, description: str) -> str:
        description.encode()  # a byte of a command line that is not UTF-8 could not be stored
        return description


def alias_key(alias: str) -> str:
    """Equal for two aliases that would be one folder on macOS or Windows."""
    return unicodedata.normalize("NFC", alias).casefold()


def alias_from(label: str) -> str:
    """An alias that resembles `label`, such as `Prod-DB-eu` for `Prod DB (eu)`. Empty if none does."""
    label = unicodedata.normalize("NFC", label.strip())
    if not (_ALIAS.fullmatch(label) and label.isprintable()):
        kept = (char if unicodedata.category(char)[0] in "LMN" or char in "_.@+" else " " for char in label)
        label = "-".join("".join(kept).split()).strip(".-")
    return label.encode()[:_ALIAS_BYTES].decode(errors="ignore")


def describe(problem: "ErrorDetails") -> str:
    """One of pydantic's complaints as a sentence, without the rejected value, which may be a secret."""
    field = ".".join(map(str, problem["loc"]))
    match problem["type"]:
        case "value_error":
            return problem["msg"].removeprefix("Value error, ")
        case "extra_forbidden":
            return f"{field} is not a known name."
        case "missing":
            return f"{field} is missing."
        case "tuple_type" | "list_type":
            return f'{field} must be a list, such as ["a", "b"].'
        case "string_pattern_mismatch":
            return f"{field} is empty or holds a NUL character."
    return f"{field}: {problem['msg']}."


def describe_problem(error: ValidationError) -> str:
    return describe(error.errors()[0])
