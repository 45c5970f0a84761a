"""A path once its server has resolved it, and what reading or changing it amounts to for the gate."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from farhand.client.actions import Action, Part
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.gate import effects
from farhand.gate.credentials import reads_credentials
from farhand.host.protocol import Stat
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place


@dataclass(frozen=True)
class Located:
    road: Road
    target: Target
    files: Files
    spelled: Place
    file: File
    stat: Stat | None
    in_workspace: bool

    @property
    def is_folder(self) -> bool:
        return self.stat is not None and self.stat.kind == "directory"

    @property
    def write(self) -> effects.Write:
        return effects.Write(
            self.in_workspace, self.road.workspace is not None, self.target.policy.other_user
        )

    def propose_reading(self, tool: str, *, recursive: bool = False, include: str | None = None) -> Action:
        real = self.file.place.path
        read = effects.Read(
            (real, self.spelled.path), self.in_workspace, recursive and self.is_folder, include
        )
        return self.road.propose(
            tool, real + (f" ({include})" if include else ""), [Part.on(self.target, read)]
        )

    def propose_writing(self, tool: str, summary: str, preview: str) -> Action:
        return self.road.propose(tool, summary, [Part.on(self.target, self.write)], preview)

    async def check_permission(self, verb: str) -> None:
        await self.files.check_permission(self.file, verb, self.road.settings.probe_timeout_ms)


async def locate_on_server(
    road: Road,
    target: Target,
    place: Place,
    shown: str | None = None,
    *,
    prefetch: bool = False,
    encoding: str | None = None,
) -> Located:
    """One round trip at most. It also brings the folders above, and with `prefetch` a small file."""
    encoding = target.server.encoding_unless(encoding)
    files, workspace = await road.files(target, place.path), road.own_workspace_on(target)
    if workspace:
        files.snapshot.expect([workspace.path])
    files.snapshot.expect(str(each) for each in PurePosixPath(place.path.partition("\0")[0]).parents)
    if prefetch and "\0" not in place.path and not reads_credentials(place.path):
        await files.snapshot.prefetch(place.path)
    file = (await files.resolve(place, shown or place.url))._replace(encoding=encoding)
    stat = (await files.look(file.place)).stat
    in_workspace = workspace is not None and await files.holds(workspace, file.place)
    return Located(road, target, files, place, file, stat, in_workspace)
