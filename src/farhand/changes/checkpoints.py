"""What changed in a workspace between two moments, as `checkpoint.sh` finds it on the server."""

import asyncio
import hashlib
import io
import posixpath
import re
import secrets
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from farhand import limits
from farhand.changes.entries import ABSENT, Change, Entry, Kind, content_id, entry_of, kind_of
from farhand.errors import FarhandError
from farhand.host import payloads
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host, carry_on
from farhand.host.turns import Turn

TOO_LARGE = f"it is over {limits.KEPT_FILE_BYTES // limits.MIB} MiB"
_NESTED = "it is a repository of its own"
_LEFT_OUT = {"2": TOO_LARGE, "3": _NESTED, "4": "it cannot be read as a file"}
_WAS_IGNORED = "it was ignored until then, so it may not be new"
_TOO_MUCH = f"it has over {limits.CHECKPOINT_FILES:,} files or {limits.KEPT_BYTES // limits.MIB:,} MiB"
_NEVER = {
    3: "the server has no git",
    4: "it holds the login's home",
    5: _TOO_MUCH,
    6: "the server has no awk",
}
"""By the script's exit code."""
_MARKER = ".farhand-folder"
_RAW = re.compile(r":\d{6} (\d{6}) ([0-9a-f]{40}) ([0-9a-f]{40}) \w")
_STATE = re.compile(r"[0-9a-f]{40}-[0-9a-f]{40}")
_NOTHING = "0" * 40
_CONTENTS_AT_ONCE = 1000


class CheckpointError(FarhandError):
    """Its message is a clause. `is_lasting` means that trying again would not help."""

    def __init__(self, why: str, *, is_lasting: bool = False) -> None:
        super().__init__(why)
        self.is_lasting = is_lasting


class Checkpoint(NamedTuple):
    name: str
    root: str
    """The workspace's real path."""


Taken = tuple[Checkpoint, list[Change]]


def store_name(address: str, workspace: str) -> str:
    """In `~/.farhand/checkpoints`. Machines that share a home do not share a store."""
    return hashlib.sha256(ascii((address, workspace)).encode()).hexdigest()[:16]


class Checkpoints:
    def __init__(self, host: Host, address: str, workspace: str) -> None:
        self._host = host
        self._workspace = workspace
        self._name = store_name(address, workspace)

    async def take(self, since: Checkpoint | None = None) -> Taken:
        """Also gives what has changed `since`."""
        return await self._take(since.name if since else "")

    def take_around(self) -> tuple[asyncio.Task[Taken], Turn, asyncio.Task[Taken]]:
        """Two, the second since the first, and the turn of a command between them. All share a round trip."""
        note, before = secrets.token_hex(6), Turn()
        between = Turn(before)
        first = asyncio.create_task(self._take(f"+{note}", before))
        first.add_done_callback(lambda _: before.end())
        return first, between, asyncio.create_task(self._take(f"-{note}", Turn(between)))

    async def _take(self, since: str, turn: Turn | None = None) -> Taken:
        call = ["checkpoint", self._workspace, self._name, secrets.token_hex(4), since]
        fields = (await self._call(call, turn=turn)).decode(errors="surrogateescape").split("\0")[:-1]
        try:
            now = Checkpoint(*fields[:2])
            if not (_STATE.fullmatch(now.name) and now.root.startswith("/")):
                raise ValueError
            return now, _changes(now.root, fields[2:]) if fields[2:] else []
        except (ValueError, TypeError):
            raise CheckpointError("the server's answer makes no sense") from None

    async def contents(self, ids: Sequence[str]) -> dict[str, bytes]:
        """Those that the store still has, up to about `limits.WHOLE_FILE_BYTES`. Ask again for the rest."""
        wanted = "".join(f"{each}\n" for each in ids[:_CONTENTS_AT_ONCE]).encode()
        answer = io.BytesIO(await self._call(["contents", self._name], wanted, limits.WHOLE_FILE_BYTES))
        found = {}
        while heading := answer.readline().split():
            if len(heading) == 3 and heading[2].isdigit():
                data = answer.read(min(int(heading[2]), limits.WHOLE_FILE_BYTES) + 1)[:-1]
                found[content_id(data)] = data
        return {name: found[name] for name in ids if name in found}

    async def _call(
        self, words: list[str], stdin: bytes = b"", first_bytes: int = 0, turn: Turn | None = None
    ) -> bytes:
        script = "\n".join(
            [
                payloads.shell_script("farhand.host.shell", "locking"),
                payloads.shell_script("farhand.changes", "stat", "checkpoint"),
                shlex.join(words) + f" | head -c {first_bytes}" * bool(first_bytes),
            ]
        )
        variables = {
            "describe": payloads.shell_script("farhand.changes", "stat", "describe"),
            "marker": _MARKER,
            "largest": str(limits.KEPT_FILE_BYTES),
            "most_files": str(limits.CHECKPOINT_FILES),
            "most_bytes": str(limits.KEPT_BYTES),
            "days": str(limits.KEPT_DAYS),
        }
        ran = await capture(
            self._host,
            Command(script, "/", variables, posix=True, on_cut=carry_on, turn=turn),
            timeout_ms=1000 * limits.CHECKPOINT_SECONDS,
            max_bytes=limits.WHOLE_FILE_BYTES,
            stdin=stdin,
        )
        if ran.timed_out:  # unconfirmed, it is the link that is slow
            why_not = f"it took over {limits.CHECKPOINT_SECONDS} seconds"
            raise CheckpointError(why_not, is_lasting=ran.exit.group_ended)
        if why := _NEVER.get(ran.exit.code or 0):
            raise CheckpointError(why, is_lasting=True)
        if ran.exit.code != 0 or ran.stdout.truncated:
            said = ran.stderr.text.strip().rpartition("\n")[2][-300:].rstrip(".")
            raise CheckpointError(said or "its script was stopped")
        return bytes(ran.stdout.data)


def _differences(fields: list[str]) -> Iterator[tuple[str, Kind, str, str]]:
    """Of `git diff-tree -z`: each path, the kind that it has now, and its two object names."""
    for raw, path in zip(fields[::2], fields[1::2], strict=True):
        if not (found := _RAW.fullmatch(raw)) or {"", ".", ".."} & {*path.split("/")}:
            raise ValueError
        yield path, kind_of(int(found[1], 8)), found[2], found[3]


def _changes(root: str, fields: list[str]) -> list[Change]:
    first = fields.index(".")
    second = fields.index(".", first + 1)
    sides: tuple[dict[str, Entry], dict[str, Entry]] = ({}, {})
    unkept = {_without_marker(name): _WAS_IGNORED for name in fields[second + 1 :]}
    # A file that became a folder has two rows: its own name's, and its marker's.
    for name, _, *both in _differences(fields[:first]):
        for side, digits in zip(sides, both, strict=True):
            if digits != _NOTHING:
                numbers = (int(each, 16) for each in (digits[1:5], digits[5:13], digits[13:21]))
                side[_without_marker(name)] = entry_of(*numbers)
                unkept |= {name: _LEFT_OUT[digits[0]]} if digits[0] in _LEFT_OUT else {}
    for name, kind, *both in _differences(fields[first + 1 : second]):
        for side, content in zip(sides, both, strict=True):
            if content != _NOTHING:
                side[name] = replace(side.get(name, Entry(kind)), content=content)
    repositories = [name for name, why in unkept.items() if why == _NESTED]
    return [
        Change(
            posixpath.normpath(f"{root}/{name}"),
            sides[0].get(name, ABSENT),
            sides[1].get(name, ABSENT),
            unkept.get(name),
        )
        for name in sorted({*sides[0], *sides[1]})
        if not any(name.startswith(f"{each}/") for each in repositories)
    ]


def _without_marker(name: str) -> str:
    return posixpath.dirname(name) if posixpath.basename(name) == _MARKER else name
