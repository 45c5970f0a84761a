"""Reading, listing, writing and editing text files."""

import asyncio
from collections.abc import AsyncIterator, MutableMapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from farhand.client import diffs, keeping, paths
from farhand.client.actions import Action
from farhand.client.located import Located, locate_on_server
from farhand.client.road import Road
from farhand.errors import FileError, InputError
from farhand.host.protocol import ABSENT, Entry
from farhand.workspace import lines, pictures, refusals
from farhand.workspace.edits import Edit
from farhand.workspace.files import Change, File, Files, Keeper, encoded
from farhand.workspace.lines import Lines, Wanted
from farhand.workspace.pictures import Picture
from farhand.workspace.place import Place
from farhand.workspace.refusals import refusal

__all__ = ["Change", "Entry", "File", "FileOperations", "Saved"]

_PREVIEW_CHARACTERS = 8000


class Saved(NamedTuple):
    path: str
    """The real path, as `ssh://ALIAS/PATH`."""
    created: bool
    size: int


class FileOperations:
    """A path is `ssh://ALIAS/absolute/path`, `ALIAS:/absolute/path`, or relative to the workspace."""

    def __init__(self, road: Road) -> None:
        self._road = road

    async def read(self, path: str, *, encoding: str | None = None) -> str:
        async with self._reading(path, encoding) as (files, file):
            stat, text = await files.read_text(file)
        self._road.state.versions[file.place] = stat.version
        return text

    async def view(
        self, path: str, offset: int = 1, limit: int = 2000, *, encoding: str | None = None
    ) -> Lines | Picture:
        """Lines of a file of any size or of a `.gz`, or an image. A negative `offset` is from the end."""
        if offset == 0 or limit < 1:
            raise InputError("offset counts lines from 1, or from -1 at the end. limit is 1 or more.")
        async with self._reading(path, encoding) as (files, file):
            if picture := await self._picture(files, file):
                return picture
            stat, found = await lines.read(files, file, Wanted(offset, limit))
        if not found.is_compressed:  # what was read of that is not what a write would replace
            self._road.state.versions[file.place] = stat.version
        return found

    @asynccontextmanager
    async def _reading(self, path: str, encoding: str | None) -> AsyncIterator[tuple[Files, File]]:
        road, place = self._road, await paths.begin_at(self._road, path)
        found = await locate_on_server(
            road, road.resolver.place(place), place, prefetch=True, encoding=encoding
        )
        async with road.doing(found.propose_reading("read")) as attempt:
            yield await attempt.files(), found.file

    async def _picture(self, files: Files, file: File) -> Picture | None:
        _, at_hand = files.snapshot.kept(file.place.path) or (None, b"")
        if not (pictures.is_named_as_one(file.place.path) or pictures.begins_as_one(at_hand)):
            return None
        _, data = await files.read_bytes(file)
        return await asyncio.to_thread(
            pictures.fitted, data, self._road.settings.max_image_dimension, file.shown
        )

    async def list(self, path: str | None = None) -> list[Entry]:
        """A folder's entries, by name. Names are no secret, so nobody is asked."""
        place = await paths.begin_at(self._road, path)
        files = await self._road.files(self._road.resolver.place(place), place.path)
        file = File(place, place.url)
        if ".." in place.path or "\0" in place.path:  # otherwise resolving would only cost a round trip
            file = await files.resolve(place, place.url)
        return sorted(await files.list(file), key=lambda entry: entry.name)

    async def write(self, path: str, text: str, *, encoding: str | None = None) -> Saved:
        """Create a file and its missing folders, or replace one. A model must have read that first."""
        place = await paths.begin_at(self._road, path)
        return await self._road.guessing_first(
            lambda road: FileOperations(road)._write(place, text, encoding)
        )

    async def _write(self, place: Place, text: str, encoding: str | None) -> Saved:
        found = await self.locate_change("write", place, encoding=encoding)
        change = await self.write_located(found, text, self._version_read(found, "write"))
        self._road.state.versions[found.file.place] = change.version
        return Saved(found.file.place.url, change.created, change.size)

    async def edit(
        self, path: str, old: str, new: str, *, replace_all: bool = False, encoding: str | None = None
    ) -> Saved:
        """Replace literal text, and change no other byte. A model must have read the file first."""
        if old == new:
            raise InputError("old_string and new_string are the same, so there is nothing to change.")
        place, edit = await paths.begin_at(self._road, path), Edit(old, new, replace_all)
        return await self._road.guessing_first(lambda road: FileOperations(road)._edit(place, edit, encoding))

    async def _edit(self, place: Place, edit: Edit, encoding: str | None) -> Saved:
        state = self._road.state
        async with state.edit_turns[place]:
            found = await self.locate_change("edit", place, encoding=encoding)
            if found.stat is None:
                raise refusal("read", found.file.shown, "not found", "FS_NOT_FOUND")
            versions = {} if self._version_read(found, "edit") is None else state.versions
        change = await self.edit_located(found, edit, versions)
        return Saved(found.file.place.url, False, change.size)

    async def url(self, path: str | None = None) -> str:
        """`path` as `ssh://ALIAS/PATH`. The server is not asked."""
        return (await paths.begin_at(self._road, path)).url

    def _version_read(self, found: Located, verb: str) -> str | None:
        """The version that a change must find on the server: `ABSENT`, or the one that was read."""
        file, read = found.file, self._road.state.versions.get(found.file.place)
        if found.stat is None:
            return ABSENT
        if found.stat.kind != "file":
            raise refusal(verb, file.shown, "not a regular file", "FS_NOT_REGULAR_FILE")
        if read is None and not self._road.is_a_person:
            if lines.is_named_as_compressed(file.place.path):
                raise refusal(verb, file.shown, "it is compressed", "FS_NOT_TEXT")
            raise refusal(verb, file.shown, "it exists, and has not been read", "FS_NOT_OBSERVED")
        if read not in (None, found.stat.version):
            raise refusal(verb, file.shown, f"{refusals.CHANGED}, so read it again", "FS_STALE_VERSION")
        return read

    async def locate_change(
        self, tool: str, place: Place, shown: str | None = None, encoding: str | None = None
    ) -> Located:
        road = self._road
        with road.resolving(tool, place.alias, f"{tool} {place.path}"):
            return await locate_on_server(road, road.resolver.place(place), place, shown, encoding=encoding)

    async def write_located(self, found: Located, text: str, expect: str | None, diff: int = 0) -> Change:
        """`expect` is a version, `ABSENT`, or None for any. Old text under `diff` bytes comes back."""
        road, file = self._road, found.file
        size = len(encoded(file, "write", text))
        action = _proposed_write(found, text, size)
        if not action.is_refused:
            await self._check_workspace(found)
            await found.files.check_write(file, expect)
        if action.asks:
            await found.check_permission("write")
        if action.asks and found.target.policy.other_user:
            version, before = await found.files.text_to_compare(file)
            expect = expect or version
            action = await _with_diff(action, before, text)
        async with road.doing(_with_remark(action, found, size)) as attempt:
            files = await attempt.files()
            return await files.write(
                file, text, expect, diff, self._keeper(found, files, f"write {file.place.path}")
            )

    async def edit_located(self, found: Located, edit: Edit, versions: MutableMapping[Place, str]) -> Change:
        """The file must have the version that `versions` holds for it, if any. That is then updated.

        Edits that are sent to one file at once take turns, though not while a person decides.
        """
        road, file = self._road, found.file
        turn = road.state.edit_turns[found.spelled]
        action = _proposed_edit(found, edit)
        if action.asks:
            async with turn:
                edited = await found.files.try_edit(file, edit, versions.get(file.place))
            if found.target.policy.other_user:
                versions[file.place] = edited.version
                action = await _with_diff(action, edited.before, edited.after)
            await found.check_permission("edit")
        async with road.doing(_with_remark(action, found, 0)) as attempt, turn:
            files = await attempt.files()
            keeper = self._keeper(found, files, f"edit {file.place.path}")
            change = await files.edit(file, edit, versions.get(file.place), keeper)
            versions[file.place] = change.version
        return change

    async def rehearse(self, found: Located, change: str | Edit) -> Action:
        """A write or an edit with its diff, for a question that another asks. Raises if it is hopeless."""
        files, file = found.files, found.file
        if isinstance(change, str):
            size, after = len(encoded(file, "write", change)), change
            action = _proposed_write(found, change, size)
            _, before = await files.text_to_compare(file)
        else:
            edited = await files.try_edit(file, change, None)
            action, size, before, after = _proposed_edit(found, change), 0, edited.before, edited.after
        return replace(await _with_diff(action, before, after), remark=_about_undo(found, size))

    def _keeper(self, found: Located, files: Files, summary: str) -> Keeper | None:
        if self._road.is_a_person:
            return None
        return partial(keeping.Keeping(self._road, found.target, summary).write, found, files)

    async def _check_workspace(self, found: Located) -> None:
        """A workspace that is misspelt, or gone, must not come into being through a write."""
        workspace = self._road.workspace
        if workspace and found.in_workspace:
            root = (await found.files.look(workspace)).stat
            if root is None or root.kind != "directory":
                message = f"The workspace {workspace.url} is not a folder." + " Check --workspace." * bool(
                    self._road.state.workspace
                )
                raise FileError(message, "FS_NOT_FOUND")


def _proposed_write(found: Located, text: str, size: int) -> Action:
    summary = f"{'overwrite' if found.stat else 'create'} {found.file.place.path} with {size} bytes"
    return found.propose_writing("write", summary, _preview(text))


def _proposed_edit(found: Located, edit: Edit) -> Action:
    summary = f"replace {'every match' if edit.replace_all else 'one match'} in {found.file.place.path}"
    return found.propose_writing("edit", summary, f"{_preview(edit.old)!r} → {_preview(edit.new)!r}")


def _preview(text: str) -> str:
    hidden = len(text) - _PREVIEW_CHARACTERS
    return f"{text[:_PREVIEW_CHARACTERS]} [and {hidden} more characters, not shown]" if hidden > 0 else text


def _about_undo(found: Located, size: int) -> str:
    return keeping.remark_on(
        keeping.why_write_is_unkept(found, max(size, found.stat.size if found.stat else 0))
    )


def _with_remark(action: Action, found: Located, size: int) -> Action:
    return replace(action, remark=_about_undo(found, size)) if action.asks else action


async def _with_diff(action: Action, before: str | None, after: str) -> Action:
    return replace(action, stdin="", diff=await asyncio.to_thread(diffs.shown, before, after))
