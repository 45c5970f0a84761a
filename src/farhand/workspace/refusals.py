"""Why a file call failed, in the codes and words that the harness uses for local files."""

import codecs
import errno
from collections.abc import Iterator
from contextlib import contextmanager

from farhand import charsets, limits
from farhand.errors import FileError, LinkLostError

CHANGED = "file changed since it was read"
NAME_IT = "Name its `encoding`, such as gbk or latin-1, as an argument or as the server's setting"
_BINARY_SNIFF = 8192

_MEANINGS = {
    errno.ENOENT: ("not found", "FS_NOT_FOUND"),
    errno.ENOTDIR: ("not found", "FS_NOT_FOUND"),
    errno.EACCES: ("permission denied", "FS_PERMISSION_DENIED"),
    errno.EPERM: ("permission denied", "FS_PERMISSION_DENIED"),
    errno.EINVAL: ("not a regular file", "FS_NOT_REGULAR_FILE"),
    errno.ESTALE: (CHANGED, "FS_STALE_VERSION"),
    errno.EFBIG: (f"it exceeds the {limits.WHOLE_FILE_BYTES}-byte limit", "FS_TOO_LARGE"),
}


def refusal(verb: str, shown: str, why: str, code: str) -> FileError:
    return FileError(f'cannot {verb} "{shown}": {why}', code)


def too_large(verb: str, shown: str, size: int, limit: int) -> FileError:
    return refusal(verb, shown, f"{size} bytes exceeds the {limit}-byte limit", "FS_TOO_LARGE")


def as_root(error: OSError, path: str | None) -> str:
    """A sentence to follow "permission denied", if `path` is the same file as root would name it."""
    is_denied = error.errno in (errno.EACCES, errno.EPERM)
    return f" To do it as root, use {path}" if is_denied and path else ""


def unresolvable(shown: str, error: str) -> FileError:
    why, code = {
        "ENOTDIR": ("a parent path segment is not a directory", "FS_NOT_FOUND"),
        "ENOENT": ("parent traversal crosses a missing directory", "FS_NOT_FOUND"),
        "EACCES": _MEANINGS[errno.EACCES],
        "ELOOP": ("too many symbolic links", "FS_IO_ERROR"),
    }.get(error, (error, "FS_IO_ERROR"))
    return refusal("resolve", shown, why, code)


@contextmanager
def explained(
    verb: str, shown: str, root_path: str | None = None, *, writing: bool = False
) -> Iterator[None]:
    """Turn the server's refusal into a `FileError`."""
    try:
        yield
    except OSError as error:
        meaning = _MEANINGS.get(error.errno or 0, (error.strerror or str(error), "FS_IO_ERROR"))
        if writing and error.errno == errno.EFBIG:  # our own limit was checked before anything was sent
            meaning = ("the server allows no file of that size (see `ulimit -f` there)", "FS_TOO_LARGE")
        (why, code), hint = meaning, as_root(error, root_path)
        raise refusal(verb, shown, f"{why}.{hint}" if hint else why, code) from None


@contextmanager
def outcome_unknown_if_lost(shown: str) -> Iterator[None]:
    try:
        yield
    except LinkLostError as error:
        raise LinkLostError(f'{error} Whether "{shown}" was written is unknown: read it again.') from None


def as_text(
    data: bytes, verb: str, shown: str, encoding: str, *, first: bool = True, last: bool = True
) -> str:
    """Decode a file or a part, BOM included. A read looks for NUL at the start, an edit everywhere."""
    suspect = data if verb == "edit" else data[:_BINARY_SNIFF]
    if first and b"\0" in suspect and charsets.ends_lines_as_ascii(encoding):
        raise refusal(verb, shown, "binary file", "FS_NOT_TEXT")
    try:
        return codecs.getincrementaldecoder(encoding)().decode(data, last)
    except UnicodeDecodeError:
        raise refusal(verb, shown, f"invalid {encoding.upper()} text. {NAME_IT}", "FS_NOT_TEXT") from None


def as_bytes(text: str, verb: str, shown: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding, "replace" if encoding == charsets.UTF_8 else "strict")
    except UnicodeEncodeError as error:
        why = f"its `encoding`, {encoding}, has no character {error.object[error.start]!r}"
        raise refusal(verb, shown, why, "FS_NOT_TEXT") from None
