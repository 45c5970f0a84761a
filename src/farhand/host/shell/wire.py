"""What travels on a worker: a request is one line of `sh`, and messages lie amid raw output."""

import errno
from typing import NamedTuple

_LONGEST_MESSAGE = 512


class GarbageError(ValueError):
    """The server sent what no worker would."""


class Message(NamedTuple):
    word: str
    rest: str = ""


def quote(word: str) -> str:
    """One word of a request. It holds no newline, since the worker reads a line at a time."""
    if "\0" in word:
        raise OSError(errno.EINVAL, "a name cannot hold a NUL character")
    return "'" + word.replace("'", "'\\''").replace("\n", "'\"$nl\"'") + "'"


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes | bytearray) -> str:
    return data.decode(errors="surrogateescape")


class Splitter:
    """Finds the lines that start with `mark` in a stream, however the stream is cut into chunks."""

    def __init__(self, mark: bytes) -> None:
        self._mark = mark
        self.held = b""
        """What may yet turn out to be a message."""

    def split(self, chunk: bytes) -> list[bytes | Message]:
        data, position = self.held + chunk, 0
        parts: list[bytes | Message] = []
        while (start := data.find(self._mark, position)) >= 0:
            end = data.find(b"\n", start, start + _LONGEST_MESSAGE)
            if end < 0:
                if len(data) - start >= _LONGEST_MESSAGE:
                    raise GarbageError
                break
            word, _, rest = decode(data[start + len(self._mark) : end]).partition(" ")
            parts += [data[position:start], Message(word, rest)]
            position = end + 1
        else:
            # The mark's first byte occurs in it only once.
            start = data.rfind(self._mark[:1], max(position, len(data) - len(self._mark)))
            if start < 0 or not self._mark.startswith(data[start:]):
                start = len(data)
        self.held = data[start:]
        return [part for part in (*parts, data[position:start]) if part]
