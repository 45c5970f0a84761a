"""How commands print: tables for people, JSON for scripts."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from farhand.text import visible

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, if_empty: str) -> None:
    """Cells are text, whatever they hold: never markup, never a control character."""
    cells = [["" if cell is None else visible(str(cell)) for cell in row] for row in rows]
    if not cells:
        print(if_empty)
        return
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in cells:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 100_000  # one line a row, for grep
    console.print(table)


def print_path(path: object) -> None:
    """A script gets its exact bytes, and a terminal no control character."""
    print(visible(str(path)) if sys.stdout.isatty() else path)


def complaint(error: Exception) -> str:
    return "farhand: " + visible(str(error), keep="\n")


def complain(error: Exception) -> None:
    print(complaint(error), file=sys.stderr)
