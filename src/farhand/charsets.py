"""The `encoding` of a server's files and output. An argument or a setting names it; it is never guessed."""

import codecs
from typing import Annotated

from pydantic import AfterValidator

from farhand.errors import InputError

UTF_8 = "utf-8"
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap", "utf-7")
_NEED_A_BYTE_ORDER = ("utf-16", "utf-32")


def _known(name: str) -> str:
    try:
        usual = codecs.lookup(name.strip()).name
        if usual in _NOT_CHARSETS:
            raise LookupError
        "a".encode(usual)  # refuses base64 and its like
    except (LookupError, ValueError):
        raise ValueError(
            f"{name[:40]!r} is not a known encoding. Give one such as gbk, shift-jis, latin-1 or utf-16-le."
        ) from None
    if usual in _NEED_A_BYTE_ORDER:
        raise ValueError(f"Give the encoding as {usual}-le, which Windows writes, or {usual}-be.")
    return UTF_8 if usual == "utf-8-sig" else usual


def _as_typed(name: str) -> str:
    _known(name)
    return name.strip()


Encoding = Annotated[str, AfterValidator(_as_typed)]


def chosen(*names: str | None) -> str:
    """The codec of the first name that is given, or else UTF-8."""
    try:
        return _known(next(filter(None, names), UTF_8))
    except ValueError as error:
        raise InputError(str(error)) from None


def ends_lines_as_ascii(encoding: str) -> bool:
    """Whether a tool on the server can tell its lines apart."""
    return "\n".encode(encoding) == b"\n"
