"""`farhand cp`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.output import AsJson, complain, print_json
from farhand.cli.running import with_client
from farhand.errors import CopyError, FarhandError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client
    from farhand.client.copies import Copied, Progress

app = typer.Typer()


@contextmanager
def _progress_bar(name: str) -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    columns = (
        progress.TextColumn(
            "{task.description}", markup=False, table_column=Column(max_width=24, no_wrap=True)
        ),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(visible(name), total=None)

        async def update(done: int, total: int | None) -> None:
            bar.update(task, completed=done, total=total)

        yield update


@app.command("cp")
def copy(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE", help="Files or folders, here or at ALIAS:PATH.")
    ],
    destination: Annotated[
        str,
        typer.Argument(metavar="DESTINATION", help="The copy's path, or an existing folder to put it in."),
    ],
    as_json: AsJson = False,
    _always_so: Annotated[bool, typer.Option("-r", "-R", "-p", "-a", "--recursive", hidden=True)] = False,
) -> None:
    """Copy to a server, from one, or between two.

    Folders are copied whole, with modes, times and symlinks: -r, -p and -a change nothing. FOLDER/.
    copies a folder's contents. Nothing is replaced until its source has all arrived and is verified.
    It is audited, but not gated.
    """
    made: list[Copied] = []

    async def run(client: "Client") -> None:
        if len(sources) > 1:
            await client.copies.check_takes_several(sources, destination)
        for source in sources:
            try:
                with _progress_bar(os.path.basename(source.rstrip("/"))) as progress:
                    made.append(await client.copy(source, destination, progress=progress))
            except CopyError as error:  # as cp does, go on to the next
                complain(error)
                continue
            for warning in made[-1].first_warnings:
                print(visible(f"farhand: {warning}"), file=sys.stderr)
            if not as_json:
                print(visible(made[-1].summary), flush=True)

    try:
        with_client(run)
    except KeyboardInterrupt:
        complain(FarhandError("Interrupted. No file at the destination is half written."))
        raise
    finally:
        if as_json:
            print_json([copied.facts for copied in made])
    if len(made) < len(sources):
        raise typer.Exit(1)
