"""The folder given as `--workspace`."""

from farhand.errors import ConnectError
from farhand.host.fleet import Fleet
from farhand.host.protocol import from_home
from farhand.servers import config
from farhand.workspace.place import Place, split_target


class Workspace:
    """Nothing connects until a call needs it, so a server that is down does not keep us from starting."""

    def __init__(self, target: str) -> None:
        self._alias, self._path = split_target(target)
        config.load().server(self._alias)

    @property
    def instructions(self) -> str:
        return (
            f"The workspace is the folder {self._path or '~'} on the server {self._alias}. Relative paths, "
            f"and commands on {self._alias}, start there. Writing a file inside it needs no approval."
        )

    async def place(self, fleet: Fleet) -> Place:
        if not self._path.startswith("/"):
            try:
                self._path = from_home(await fleet.host(self._alias), self._path)
            except ConnectError as error:
                advice = "To use other servers while this one is down, give --workspace an absolute path."
                raise ConnectError(f"{error}\n{advice}", error.kind, error.fix) from None
        return Place(self._alias, "/").at(self._path)
