"""`farhand open`."""

from typing import Annotated

import typer

from farhand.cli.aliases import complete_alias
from farhand.cli.output import print_path
from farhand.cli.remarks import note
from farhand.cli.running import with_client

app = typer.Typer()


@app.command("open")
def open_workspace(
    target: Annotated[str, typer.Argument(metavar="ALIAS:PATH", autocompletion=complete_alias)],
) -> None:
    """Make a folder on a server a workspace, and print the local folder that stands in for it."""
    from farhand.workspace import mirrors
    from farhand.workspace.place import split_target

    alias, path = split_target(target)
    place = with_client(lambda client: client.folders.open(alias, path))
    if link := mirrors.link_to(place):
        note(f"{link.path} leads to {place.path}. The workspace stays there, even if a link is repointed.")
    print_path(place.mirror)
