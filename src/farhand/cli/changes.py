"""`farhand changes` and `farhand undo`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.output import AsJson, print_json
from farhand.cli.prompts import confirm, offer_to_type_passwords
from farhand.cli.running import persons_client, with_client
from farhand.errors import InputError

if TYPE_CHECKING:
    from farhand.client.client import Client

app = typer.Typer()

SetId = Annotated[str | None, typer.Argument(metavar="[ID]", help="A change set.")]


@app.command()
def changes(name: SetId = None, as_json: AsJson = False) -> None:
    """List what agents have changed on servers, newest first, or show the diff of one change set."""
    kept = persons_client().changes
    if name is not None:
        found = kept.get(name)
        rows = with_client(lambda client: offer_to_type_passwords(client).changes.diff(found.id), "changes")
        if as_json:
            print_json(kept.facts(found, rows))
        else:
            print(kept.heading(found), *(line for row in rows for line in (f"\n{row}", *row.diff)), sep="\n")
        return
    sets = kept.list()
    if as_json:
        print_json(list(map(kept.facts, sets)))
        return
    print("\n".join(map(kept.outline, sets)) or "No change has been recorded.")


@app.command()
def undo(
    name: SetId = None, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Put back what the latest change set, or that one, changed. A file that has changed since stops it."""

    async def work(client: "Client") -> None:
        undoing = offer_to_type_passwords(client).undoing(name)
        shown = await undoing.preview()
        print(
            f"Undoing {shown.undoes} will do this:"
            if shown.id
            else f"{shown.undoes} has nothing to put back."
        )
        print(*(f"  {row}" for row in shown.rows), *shown.remarks, sep="\n", flush=True)
        if not shown.id:
            return
        if not (yes or sys.stdin.isatty()):
            raise InputError("Nothing was undone. There is no terminal to ask on, so give --yes.")
        if not yes:
            confirm("Undo it?")
        done = await undoing.carry_out()
        print(*(each for each in done.remarks if each not in shown.remarks), "Undone.", sep="\n")
        if done.id:
            print(f"To take that back: farhand undo {done.id}")

    with_client(work, "undo")
