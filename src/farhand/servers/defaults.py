"""Each workspace's default server, which `ssh_exec` uses when it is given no target."""

from typing import ClassVar

from pydantic import Field

from farhand import store


class Defaults(store.Stored):
    file_name: ClassVar[str] = "defaults.json"
    by_workspace: dict[str, str] = Field(default_factory=dict)


def of(workspace: str) -> str | None:
    return Defaults.load().by_workspace.get(workspace)


def choose(workspace: str, alias: str | None) -> None:
    with Defaults.editing() as state:
        state.by_workspace.pop(workspace, None)
        if alias:
            state.by_workspace[workspace] = alias


def drop(alias: str) -> None:
    with Defaults.editing() as state:
        state.by_workspace = {where: name for where, name in state.by_workspace.items() if name != alias}
