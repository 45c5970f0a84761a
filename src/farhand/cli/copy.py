"""`farhand cp`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farhand.cli.output import AsJson, complain, print_json
from farhand.cli.remarks import note, tell_of_cut
from farhand.cli.running import with_client
from farhand.errors import CopyError, FarhandError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client
    from farhand.client.copies import Copied, Copies, Progress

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


def _show_one(copied: "Copied", as_json: bool) -> dict[str, Any]:
    for warning in copied.first_warnings:
        note(f"farhand: {warning}")
    if not as_json:
        print(*map(visible, [*copied.listing, copied.summary]), sep="\n", flush=True)
    return copied.facts


def _show_several(results: dict[str, "Copied | FarhandError"], as_json: bool) -> dict[str, Any]:
    from farhand.client.copies import facts_of_each, summed_up

    for alias, each in results.items():
        if isinstance(each, FarhandError):
            complain(FarhandError(f"{alias}: {each}"))
    if not as_json:
        print(*map(visible, summed_up(results)), sep="\n", flush=True)
    return {"results": facts_of_each(results)}


@app.command("cp")
def copy(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE", help="Files or folders, here or at ALIAS:PATH.")
    ],
    destination: Annotated[
        str,
        typer.Argument(
            metavar="DESTINATION",
            help="The copy's path, or an existing folder to put it in. tag:NAME:PATH and A,B:PATH are on "
            "several servers.",
        ),
    ],
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Leave out what matches, such as .git or '*.log'. May be repeated."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would change, and write nothing.")
    ] = False,
    as_json: AsJson = False,
    _always_so: Annotated[bool, typer.Option("-r", "-R", "-p", "-a", "--recursive", hidden=True)] = False,
) -> None:
    """Copy to a server or to several, from one, or between two. Only what differs is sent.

    Folders are copied whole, with modes, times and symlinks: -r, -p and -a change nothing. FOLDER/.
    copies a folder's contents. Nothing is replaced until its source has all arrived and is verified.
    It is audited, but not gated.
    """
    shown: list[dict[str, Any]] = []
    options: dict[str, Any] = {"exclude": exclude or (), "dry_run": dry_run, "on_cut": tell_of_cut}

    async def copy_one(copies: "Copies", source: str) -> bool:
        """Whether it arrived everywhere."""
        bar = _progress_bar(os.path.basename(source.rstrip("/")))
        if not copies.is_on_several(destination):
            with bar as progress:
                copied = await copies.copy(source, destination, progress, **options)
            shown.append(_show_one(copied, as_json))
            return True
        with bar as progress:
            results = await copies.copy_each(source, destination, progress, **options)
        shown.append(_show_several(results, as_json))
        return not any(isinstance(each, FarhandError) for each in results.values())

    async def run(client: "Client") -> bool:
        if len(sources) > 1:
            await client.copies.check_takes_several(sources, destination)
        is_complete = True
        for source in sources:
            try:
                is_complete &= await copy_one(client.copies, source)
            except CopyError as error:  # as cp does, go on to the next
                complain(error)
                is_complete = False
        return is_complete

    try:
        is_complete = with_client(run)
    except KeyboardInterrupt:
        complain(FarhandError("Interrupted. No file at the destination is half written."))
        raise
    finally:
        if as_json:
            print_json(shown)
    if not is_complete:
        raise typer.Exit(1)
