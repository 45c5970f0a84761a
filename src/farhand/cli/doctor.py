"""`farhand doctor`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.aliases import complete_alias
from farhand.cli.output import AsJson, print_json
from farhand.cli.running import with_client
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client
    from farhand.client.diagnosis import Check

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_INDENT = " " * 23


def _show(check: "Check") -> None:
    colour = None if os.environ.get("NO_COLOR") else _COLOURS[check.state]
    state = typer.style(f"{check.state:<8}", fg=colour, reset=bool(colour))
    detail = visible(check.detail, keep="\n").replace("\n", f"\n{_INDENT}")
    typer.echo(f"{state} {check.name:<13} {detail}")


@app.command()
def doctor(
    alias: Annotated[str | None, typer.Argument(metavar="[ALIAS]", autocompletion=complete_alias)] = None,
    as_json: AsJson = False,
) -> None:
    """Check this machine and, with ALIAS, each link to that server. Exits with 1 if a check fails."""
    from farhand.harness.install.status import profile_problems

    async def examine(client: "Client") -> list["Check"]:
        checks = []
        async for check in client.examine(alias, profile_problems):
            checks.append(check)
            if not as_json:
                _show(check)
        return checks

    checks = with_client(examine)
    if as_json:
        print_json([check._asdict() for check in checks])
    elif alias is None:
        print("No server was contacted. Check one with `farhand doctor ALIAS`.")
    raise typer.Exit(any(check.state == "failed" for check in checks))
