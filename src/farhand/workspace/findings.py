"""Reading what a search printed. `search.sh` has the forms that are not ripgrep's own."""

import asyncio
import base64
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from farhand.host.capture import Tail
from farhand.host.protocol import Sink, Stream

WITHHELD = "[not shown: the file may hold credentials, so reading it asks a person]"
RAW_BYTES = 20_000_000
_MATCH, _CONTEXT, _LINK = b'{"type":"match"', b'{"type":"context"', b"link:"


class Line(NamedTuple):
    name: str
    number: int
    text: str
    is_match: bool


@dataclass
class Printed:
    """A sink for ripgrep, which stops it past a size."""

    stdout: bytearray = field(default_factory=bytearray)
    stderr: Tail = field(default_factory=lambda: Tail(2000))
    full: asyncio.Event = field(default_factory=asyncio.Event)

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stderr":
            self.stderr.add(chunk)
        elif len(self.stdout) < RAW_BYTES:
            self.stdout += chunk
        else:
            self.full.set()

    def _records(self, terminator: bytes) -> list[bytes]:
        return bytes(self.stdout).split(terminator)[:-1]

    def names(self) -> list[bytes]:
        return self._records(b"\0")

    def oldest_first(self) -> list[bytes]:
        records = b"".join([b"\n", self.stdout, b"//" * (not self.full.is_set())]).split(b"\n//")[1:-1]
        dated = (record.partition(b"|") for record in sorted(records))
        return [name for _, _, name in dated if name != b"."]

    def match_count(self) -> int:
        return sum(record.startswith(_MATCH) for record in self._records(b"\n"))

    def lines(self) -> Iterator[Line]:
        for record in self._records(b"\n"):
            if record.startswith((_MATCH, _CONTEXT)):
                data = json.loads(record)["data"]
                text = _text(data["lines"]).removesuffix("\n").removesuffix("\r")
                yield Line(_text(data["path"]), data["line_number"], text, record.startswith(_MATCH))

    def counts(self) -> list[tuple[str, int]]:
        """Of `--count --null`. A name may hold a newline, so the NULs are what is counted on."""
        counts, (name, *others) = [], bytes(self.stdout).split(b"\0")
        for other in others:
            count, newline, following = other.partition(b"\n")
            if newline and count.isdigit():
                counts.append((name.decode(errors="replace"), int(count)))
            name = following
        return counts

    def links(self) -> list[str]:
        found = (each for each in self._records(b"\n") if each.startswith(_LINK))
        return sorted(each.removeprefix(_LINK).decode(errors="replace") for each in found)

    @property
    def has_findings(self) -> bool:
        return bool(self.stdout) and not self.stdout.startswith(_LINK)


class Withholding:
    """A sink for `rg --json`, which passes it on without the lines of the files that `is_secret` names."""

    def __init__(self, sink: Sink, is_secret: Callable[[str], bool]) -> None:
        self._sink = sink
        self._is_secret = cache(is_secret)
        self._partial = b""

    async def __call__(self, stream: Stream, chunk: bytes) -> None:
        if stream == "stdout":
            *records, self._partial = (self._partial + chunk).split(b"\n")
            chunk = b"".join(map(self._vetted, records))
        await self._sink(stream, chunk)

    def _vetted(self, record: bytes) -> bytes:
        line: dict[str, Any] = json.loads(record)["data"] if record.startswith((_MATCH, _CONTEXT)) else {}
        if not (line and self._is_secret(_text(line["path"]))):
            return record + b"\n"
        if record.startswith(_CONTEXT):
            return b""
        data = {"path": line["path"], "lines": {"text": WITHHELD}, "line_number": line["line_number"]}
        return json.dumps({"type": "match", "data": data}, separators=(",", ":")).encode() + b"\n"


def _text(value: dict[str, str]) -> str:
    return value["text"] if "text" in value else base64.b64decode(value["bytes"]).decode(errors="replace")
