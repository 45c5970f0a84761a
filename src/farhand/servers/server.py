"""One registered server, as `config.toml` describes it.

It is either an ssh login or a hop: another user, a container or the shell behind any command, which is
entered from another server or from this machine.
"""

import re
import unicodedata
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator, model_validator

from farhand import charsets
from farhand.errors import ConnectError, FailureKind, InputError
from farhand.settings import Number, Sandbox, ServerPath
from farhand.ssh import pasted_keys
from farhand.ssh.destination import Destination, Transport, objection

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# An alias is a folder's name, the host of an ssh:// path, the left of ALIAS:PATH, and an argument.
_ALIAS = re.compile(r"(?!-|\.+\Z)[^\s/\\:]+")
_ALIAS_BYTES = 200
_NAMES = {
    "as_user": (re.compile(r"\w[\w.@+-]{0,254}\$?"), "a user name"),
    "container": (re.compile(r"[A-Za-z0-9][\w.-]{0,254}"), "a container's name or id"),
    "via": (_ALIAS, "an alias"),
}

WAYS_IN = ("as_user", "container", "enter")
"""A hop has exactly one of these fields."""
OWN_SETTINGS = ("always_ask", "read_only_allowlist", "sandbox", "sandbox_writable", "checkpoints")
"""The settings that a server can override."""
_OF_A_LOGIN = ("host", "port", "user", "identity", "transport", "options")
THIS_MACHINE = "this machine"


class Server(BaseModel, extra="forbid", frozen=True, hide_input_in_errors=True):
    alias: str
    host: str = ""
    """Empty for a hop."""
    port: Number | None = None
    user: str | None = None
    identity: str | None = None
    tags: tuple[str, ...] = ()
    description: str = ""
    transport: Transport = "ssh"
    options: tuple[str, ...] = ()
    driver: Literal["auto", "shell"] = "auto"
    encoding: charsets.Encoding | None = None
    """Of its files and output. Unset, that is UTF-8, or for another user their server's."""
    trusted: bool = False
    always_ask: bool | None = None
    """Unset means the global setting; so it does for the four that follow."""
    read_only_allowlist: tuple[str, ...] | None = None
    sandbox: Sandbox | None = None
    sandbox_writable: tuple[ServerPath, ...] | None = None
    checkpoints: bool | None = None
    via: str | None = None
    """The server that a hop is entered from. Unset, that is this machine."""
    as_user: str | None = None
    container: str | None = None
    enter: str | None = None
    """A command to which `sh` can be appended, and which passes its standard input on."""

    _parent: "Server | None" = None
    _is_unregistered_user: bool = False

    @classmethod
    def checked(cls, /, **fields: Any) -> Self:
        """Build a server from what someone typed, or raise `InputError`."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(describe_problem(error)) from None

    @classmethod
    def unregistered(cls, name: str, **fields: Any) -> Self:
        """Its name may be one that no alias can, such as `box:2222`."""
        return cls.checked(alias="unsaved", **fields).model_copy(update={"alias": name})

    @property
    def is_hop(self) -> bool:
        return not self.host

    @property
    def own_settings(self) -> dict[str, Any]:
        """Those that it overrides."""
        return {name: value for name in OWN_SETTINGS if (value := getattr(self, name)) is not None}

    @property
    def is_unregistered_user(self) -> bool:
        """Whether it is `USER@ALIAS`, which anyone can spell, and not a hop that a person has set up."""
        return self._is_unregistered_user

    @property
    def parent(self) -> "Server | None":
        """What `via` names, if that is registered."""
        return self._parent

    @property
    def route(self) -> list["Server"]:
        """The servers on the way here, this one last."""
        return [*(self._parent.route if self._parent else ()), self]

    @property
    def destination(self) -> Destination:
        """The ssh login. For a hop, the one that its route starts with."""
        first = self.route[0]
        if first.is_hop:
            raise InputError(f"{self.alias} is not reached over ssh.")
        return Destination(
            first.alias, first.host, first.port, first.user, first.identity, first.options, first.transport
        )

    @property
    def address(self) -> str:
        """What tells it from any other machine or account. A hop moves with its parent."""
        if not self.is_hop:
            return self.destination.address
        return self.address_from(self._parent.address if self._parent else self.via or THIS_MACHINE)

    def address_when(self, reached: str) -> str:
        """Its address, given where the route's ssh login has led."""
        return self.address_from(self._parent.address_when(reached)) if self._parent else reached

    def address_from(self, parent: str) -> str:
        way_in = f"container {self.container}" if self.container else f"`{self.enter}`"
        return f"{f'user {self.as_user}' if self.as_user else way_in} on {parent}"

    @property
    def as_root(self) -> str | None:
        """The name that stands for root here. None if this is known to be root."""
        if "root" in (self.as_user, self.user):
            return None
        return f"root@{self.via if self.as_user and self.via else self.alias}"

    def encoding_unless(self, given: str | None = None) -> str:
        """The codec for its files and output, unless a call has `given` its own."""
        if self.as_user and self._parent:
            return self._parent.encoding_unless(given or self.encoding)
        return charsets.chosen(given, self.encoding)

    def behind(self, parent: "Server | None") -> Self:
        linked = self.model_copy()
        linked._parent = parent
        return linked

    def as_another_user(self, user: str) -> "Server":
        """`USER@ALIAS`. It has none of this server's trust, and an empty allowlist."""
        fields = {"via": self.alias, "as_user": user, "driver": self.driver, "read_only_allowlist": ()}
        other = Server.unregistered(f"{user}@{self.alias}", **fields).behind(self)
        other._is_unregistered_user = True
        return other

    def check_route(self) -> None:
        if lost := self.route[0].via:
            raise ConnectError(
                f"{self.alias} is reached through {lost}, which is not registered. "
                f"Add that again, or give {self.route[0].alias} another --via.",
                FailureKind.CONFIG,
            )

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        ways = [name for name in WAYS_IN if getattr(self, name) is not None]
        given = [name for name in _OF_A_LOGIN if getattr(self, name) != Server.model_fields[name].default]
        if len(ways) > 1:
            raise ValueError(
                "Give only one of --as, --container and --enter (as_user, container, enter). "
                "For two steps, register the first and reach the second --via it, or --via USER@ALIAS."
            )
        if ways and given:
            raise ValueError(f"A server with {ways[0]} has no {given[0]}: it is entered, not logged in to.")
        if self.via and not ways:
            raise ValueError(
                "--via needs one of --as, --container and --enter (as_user, container, enter). "
                "For an ssh jump host, give -o ProxyJump=HOST."
            )
        if not (ways or self.host):
            raise ValueError("host is missing.")
        return self

    @field_validator("*", mode="before")
    @classmethod
    def _check_for_key(cls, value: Any, info: ValidationInfo) -> Any:
        if pasted_keys.holds_key(value):
            raise ValueError(pasted_keys.refusal(str(info.field_name)))
        return value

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
        is_unset = info.field_name == "host" and not value
        if not is_unset and (problem := objection(str(info.field_name), value)):
            raise ValueError(problem)
        return value

    @field_validator("via", "as_user", "container")
    @classmethod
    def _check_name(cls, name: str | None, info: ValidationInfo) -> str | None:
        pattern, what = _NAMES[str(info.field_name)]
        if name is not None and not (pattern.fullmatch(name) and name.isprintable()):
            raise ValueError(f"{name[:80]!r} is not {what}.")
        return name

    @field_validator("enter")
    @classmethod
    def _check_enter(cls, command: str | None) -> str | None:
        if command is not None and not (command.strip() and command.isprintable()):
            raise ValueError("enter must be a command on one line, such as `kubectl exec -i pod --`.")
        return command and command.strip()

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


def one_user(in_host: str | None, given: str | None) -> str | None:
    """The user, who can be named in `USER@HOST` and also on their own."""
    if in_host and given not in (None, in_host):
        raise InputError("The host names one user, and another is given beside it. Give only one.")
    return in_host or given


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
