"""Putting one server's paths back, without overwriting anything that has changed since.

`plan` only looks. What it gives is recorded as a change set of its own before `carry_out` begins, with all
that will be replaced. So an undo can be undone, and one that is cut short has lost nothing and can go on.
"""

import asyncio
import errno
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from farhand import limits
from farhand.changes import contents, paths
from farhand.changes.entries import ABSENT, EMPTY, Change, Entry, content_id
from farhand.changes.paths import Alteration
from farhand.errors import FileError
from farhand.host.protocol import Host
from farhand.host.tasks import for_each

_OWNER_MAY_WRITE = {"file": 0o200, "folder": 0o700}
_USUAL_MODE = {"file": 0o644, "folder": 0o755}


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    """From how each path is now to how it will be, with every detail."""
    conflicts: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    """Of the files, as they were read."""
    shared: set[str] = field(default_factory=set)
    """The files that have other hard links, which must not change with them. They are made anew."""

    def replaces(self, change: Change) -> bool:
        return _is_replaced(change) or change.path in self.shared


async def plan(host: Host, wanted: Sequence[Change], *, is_resumed: bool = False) -> Plan:
    """For these changes, each of which must find its path as `before` or as `after` describes it."""
    ours = {each.path for each in wanted}
    folders = {posixpath.dirname(path) for path in ours} - ours
    found = await paths.survey(host, [*(each.path for each in wanted), *folders])
    made, now = Plan(shared=_shared(wanted, found)), {path: each.entry for path, each in found.items()}

    async def look_inside(change: Change) -> None:
        path, entry = change.path, now[change.path]
        if entry.kind == "link":
            contents.keep(found[path].link)
        elif entry.kind == "file" and (change.before.content or change.after.content or path in made.shared):
            try:
                stat, data = await host.read(path, 0, limits.KEPT_FILE_BYTES, whole=True)
            except OSError as error:
                if error.errno not in (errno.EFBIG, errno.ENOENT):
                    raise FileError(
                        f"Cannot read {host.name}:{path}: {error.strerror}.", "FS_IO_ERROR"
                    ) from None
                now[path] = Entry("other")
                return
            made.versions[path], now[path] = stat.version, replace(entry, content=content_id(data))
            # What is not the agent's is not ours to keep.
            if change.before.content in (None, now[path].content):
                await asyncio.to_thread(contents.keep, data)

    await for_each(wanted, look_inside)
    for change in wanted:
        path, entry = change.path, now[change.path]
        if entry.agrees_with(change.after):
            continue
        is_known = entry.agrees_with(change.before) or (is_resumed and _is_half_way(entry, change))
        folder = posixpath.dirname(path)
        has_a_place = change.after == ABSENT or folder in ours or now[folder].kind == "folder"
        must_go = entry.kind == "folder" and change.after.kind in ("file", "link")
        is_in_the_way = must_go and await _holds_more(host, path, ours)
        if change.is_interrupted or not (is_known and has_a_place) or is_in_the_way:
            made.conflicts.append(path)
        else:
            made.changes.append(
                Change(path, entry, change.after.filled_from(entry), is_in_place=change.is_in_place)
            )
    return made


async def _holds_more(host: Host, folder: str, ours: set[str]) -> bool:
    try:
        return any(f"{folder}/{each.name}" not in ours for each in await host.scan(folder))
    except OSError:
        return True


def _shared(wanted: Sequence[Change], found: dict[str, paths.Found]) -> set[str]:
    """Of the files with several names, those that would take along a name which is to be otherwise."""
    by_inode = defaultdict(list)
    for change in wanted:
        if found[change.path].names > 1 and found[change.path].entry.kind == "file":
            by_inode[found[change.path].inode].append(change)
    return {
        each.path
        for names in by_inode.values()
        if len(names) < found[names[0].path].names or len({each.after for each in names} - {ABSENT}) > 1
        for each in names
        if not each.is_in_place
    }


def _is_half_way(entry: Entry, change: Change) -> bool:
    """Whether `carry_out` could have left it so."""
    before, after = change.before, change.after
    if entry == ABSENT or (entry.content == EMPTY and "file" in (before.kind, after.kind)):
        return True
    return any(entry.agrees_with(Entry(each.kind, each.content)) for each in (before, after))


def _is_replaced(change: Change) -> bool:
    """Whether what is there goes, and something else may be made."""
    before, after = change.before, change.after
    return before.kind != after.kind or (after.kind == "link" and before.content != after.content)


def _needs_opening(change: Change, made: Plan) -> bool:
    """Whether its mode would keep its owner from changing it, or from changing what it holds."""
    before = change.before
    is_written = before.kind == "folder" or not (
        made.replaces(change) or before.content == change.after.content
    )
    needed = _OWNER_MAY_WRITE.get(before.kind, 0) * is_written
    return (before.mode or 0) & needed != needed


async def carry_out(host: Host, made: Plan) -> list[str]:
    """Gives what it could not put back, in words."""
    changes = sorted(made.changes, key=lambda each: each.path)
    replaced = list(filter(made.replaces, changes))
    first = [Alteration("chmod", each.path, "u+rwX") for each in changes if _needs_opening(each, made)]
    first += [
        Alteration("rmdir" if each.before.kind == "folder" else "remove", each.path)
        for each in reversed(replaced)
        if each.before != ABSENT
    ]
    first += [_making(each) for each in replaced if each.after != ABSENT]
    failed = await paths.alter(host, first)

    async def write(change: Change) -> None:
        content = change.after.content
        now = EMPTY if made.replaces(change) else change.before.content
        if change.after.kind == "file" and content and content != now:
            version = None if made.replaces(change) else made.versions[change.path]
            await _write(host, change.path, _kept(content), version, now)

    await for_each(changes, write)
    stayed = {each.path for each in failed}
    failed += await paths.alter(
        host, [step for each in reversed(changes) for step in _finishing(each, made, stayed)]
    )
    words = {"rmdir": "was left, since it is not empty", "chown": "did not get its owner back"}
    return [f"{each.path} {words.get(each.verb)}" for each in failed]


def _kept(content: str) -> bytes:
    if (data := contents.find(content)) is None:
        raise FileError("An old content has just gone from Farhand's folder.", "FS_NOT_FOUND")
    return data


def _making(change: Change) -> Alteration:
    after = change.after
    if after.kind == "link":
        return Alteration("link", change.path, _kept(after.content or "").decode(errors="surrogateescape"))
    return Alteration("mkdir" if after.kind == "folder" else "create", change.path)


def _finishing(change: Change, made: Plan, stayed: set[str]) -> list[Alteration]:
    """The owner comes first, since changing it clears the set-id bits."""
    before, after = change.before, change.before if change.path in stayed else change.after
    is_new = made.replaces(change) and change.path not in stayed
    is_given = after.owner is not None and (is_new or after.owner != before.owner)
    steps = [Alteration("chown", change.path, str(after.owner))] if is_given else []
    if after.kind in _USUAL_MODE and (
        is_new or is_given or after.mode != before.mode or _needs_opening(change, made)
    ):
        mode = _USUAL_MODE[after.kind] if after.mode is None else after.mode
        # With four digits, a folder would keep its setgid bit.
        steps.append(Alteration("chmod", change.path, f"{mode:05o}"))
    return steps


async def _write(host: Host, path: str, data: bytes, version: str | None, content: str | None) -> None:
    """A version also changes with the mode, or with another name of the file. Then the content decides."""
    for _ in range(3):
        try:
            if version is None:
                stat, now = await host.read(path, 0, limits.KEPT_FILE_BYTES, whole=True)
                if now == data:
                    return
                if content_id(now) != content:
                    break
                version = stat.version
            await host.write(path, data, version)
            return
        except OSError as error:
            if error.errno != errno.ESTALE:
                raise FileError(
                    f"Cannot write {host.name}:{path}: {error.strerror}.", "FS_IO_ERROR"
                ) from None
            version = None
    raise FileError(f"{host.name}:{path} changed just now, and was not overwritten.", "FS_STALE_VERSION")
