"""Every expected failure. A message says what failed, on which server, and what to do next."""


class FarhandError(Exception):
    """An expected failure: front doors show its message and no traceback."""

    code = "FARHAND_ERROR"


class InputError(FarhandError):
    """An argument that is malformed or past a limit. Nothing was done."""

    code = "FARHAND_BAD_INPUT"


class ConfigError(FarhandError):
    """A stored file or a setting cannot be used. The file is left as it is."""

    code = "FARHAND_BAD_CONFIG"


class UnknownServerError(FarhandError):
    """No registered server has that alias or tag."""

    code = "FARHAND_UNKNOWN_SERVER"


class RefusedError(FarhandError):
    """The gate did not let the action run."""

    code = "FARHAND_REFUSED"


class ConnectError(FarhandError):
    """No connection was made, so nothing reached the server."""

    code = "FARHAND_CONNECT_FAILED"

    def __init__(self, message: str, kind: str, fix: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.fix = fix
        """A command line or address that a person can copy, where one exists."""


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
