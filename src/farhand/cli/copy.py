"""`farhand cp`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.connecting import with_fleet
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.host.fleet import Fleet
    from farhand.transfer.copying import Copied, Progress

app = typer.Typer()


@contextmanager
def _progress_bar() -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn,
        progress.DownloadColumn,
        progress.TransferSpeedColumn,
        progress.TimeRemainingColumn,
    )
    with progress.Progress(
        *(column() for column in columns), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=None)

        async def update(done: int, total: int | None) -> None:
            bar.update(task, completed=done, total=total)

        yield update


@app.command("cp")
def copy(
    source: Annotated[str, typer.Argument(help="A file or a folder, here or at ALIAS:PATH.")],
    destination: Annotated[str, typer.Argument(help="The copy's path, or an existing folder to put it in.")],
) -> None:
    """Copy to a server, from one, or between two.

    Modes, times and symlinks are kept, and nothing is replaced until the whole copy is verified.
    FOLDER/. copies a folder's contents. It is audited, but not gated.
    """
    from farhand.gate.caller import Caller
    from farhand.gate.clearance import BY_A_PERSON, Clearance
    from farhand.transfer import copying, ends

    async def run(fleet: "Fleet") -> "Copied":
        plan = await ends.plan(fleet, ends.parse(source, os.getcwd()), ends.parse(destination, os.getcwd()))
        with _progress_bar() as progress:
            return await copying.copy(
                plan, Clearance(Caller(), copying.action_of(plan), BY_A_PERSON), progress
            )

    copied = with_fleet(run)
    for warning in copied.first_warnings:
        print(visible(f"farhand: {warning}"), file=sys.stderr)
    print(visible(copied.summary))
