"""Every expected failure. A message says what failed, on which server, and what to do next.

FarhandError
├── InputError            a bad argument; nothing was done
├── ConfigError           a stored file or a setting cannot be used
│   └── MovedError        a workspace's alias now names another machine
├── UnknownServerError
├── RefusedError          by the gate, or by a person
│   └── NotApprovedError  a person declined, or none could be asked
├── ConnectError          nothing reached the server; see `kind`
├── LinkLostError         the outcome is unknown
├── StartError            the command could not start
├── FileError
├── CopyError
│   └── PartlyCopiedError
├── JobError
└── ForwardError
"""

from enum import StrEnum


class FailureKind(StrEnum):
    """Why a login failed."""

    NO_CLIENT = "no-client"
    CONFIG = "config"
    NO_TAILSCALE = "no-tailscale"
    TAILSCALE = "tailscale"
    OFFLINE = "offline"
    JUMP = "jump"
    UNKNOWN_NAME = "unknown-name"
    REFUSED = "refused"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    HOST_KEY_CHANGED = "host-key-changed"
    HOST_KEY_UNKNOWN = "host-key-unknown"
    KEY_REJECTED = "key-rejected"
    KEY_UNUSABLE = "key-unusable"
    SECOND_FACTOR = "second-factor"
    PASSWORD = "password"
    SIGN_IN = "sign-in"
    NOT_SIGNED_IN = "not-signed-in"
    LOGIN_SCRIPT = "login-script"
    WINDOWS = "windows"
    SUDO = "sudo"
    CONTAINER = "container"
    ENTER = "enter"
    OTHER = "other"


class FarhandError(Exception):
    """An expected failure: front doors show its message and no traceback."""

    code = "FARHAND_ERROR"


class InputError(FarhandError):
    """An argument that is malformed or past a limit. Nothing was done."""

    code = "FARHAND_BAD_INPUT"


class ConfigError(FarhandError):
    """A stored file or a setting cannot be used. The file is left as it is."""

    code = "FARHAND_BAD_CONFIG"


class MovedError(ConfigError):
    """A workspace was opened on one machine, and its alias now names another."""


class UnknownServerError(FarhandError):
    """No registered server has that alias or tag."""

    code = "FARHAND_UNKNOWN_SERVER"


class RefusedError(FarhandError):
    """The gate did not let the action run."""

    code = "FARHAND_REFUSED"


class NotApprovedError(RefusedError):
    """The action needed a person's approval, and did not get it."""


class ConnectError(FarhandError):
    """No connection was made, so nothing reached the server."""

    code = "FARHAND_CONNECT_FAILED"

    def __init__(self, message: str, kind: FailureKind, fix: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.fix = fix
        """A command line or address that a person can copy, where one exists."""
        self.alias: str | None = None
        """Of the server on the way that did not let us in, where that is known."""


class LinkLostError(FarhandError):
    """The connection ended during a call. A write or a command may or may not have happened."""

    code = "FARHAND_LINK_LOST"


class StartError(FarhandError):
    """The server was reached but could not start the command."""

    code = "FARHAND_START_FAILED"


class FileError(FarhandError):
    """A file operation failed. `code` is one of the harness's `FS_*` or `SEARCH_*` codes."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class CopyError(FarhandError):
    """A copy was not made. Unless the message says otherwise, the destination is as it was."""

    code = "FARHAND_COPY_FAILED"


class PartlyCopiedError(CopyError):
    """Some of the destination was changed all the same."""


class JobError(FarhandError):
    """The server was reached, but could not do that to the job."""

    code = "FARHAND_JOB_FAILED"


class ForwardError(FarhandError):
    """The server was reached, but that port of it cannot be."""

    code = "FARHAND_FORWARD_FAILED"
