"""Noticing that the skills in a folder on a server have changed, at no cost to an agent's step."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from farhand.errors import FileError
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place

WATCHED = 80
"""Of a workspace's skills, whose paths must fit in the snapshot beside the harness's own probes.
Of any more, only that one is added or removed is seen."""

Versions = dict[Place, str | None]


async def versions_of(files: Files, places: Sequence[Place]) -> Versions:
    files.snapshot.expect(place.path for place in places)
    looks = [await files.look(place) for place in places]
    return {place: look.stat and look.stat.version for place, look in zip(places, looks, strict=True)}


async def versions_in(files: Files, folders: Sequence[Place]) -> Versions:
    """Of these folders and of their skills. Those are fetched at once, since the harness reads one by one."""
    versions = await versions_of(files, folders)
    skills = [skill for folder in folders if versions[folder] for skill in await _skills_in(files, folder)]
    skills = skills[:WATCHED]
    files.snapshot.expect(skill.path for skill in skills)
    await asyncio.gather(*(files.snapshot.prefetch(skill.path) for skill in skills))
    return versions | await versions_of(files, skills)


async def _skills_in(files: Files, folder: Place) -> list[Place]:
    """The harness takes `NAME.md` and `NAME/SKILL.md`."""
    with suppress(FileError):
        return [
            folder.at(f"{name}/SKILL.md" if stat.kind == "directory" else name)
            for name, stat, _ in sorted(await files.list(File(folder, folder.url)))
            if stat and (stat.kind == "directory" or name.endswith(".md"))
        ]
    return []
