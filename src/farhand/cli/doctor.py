"""`farhand doctor`."""

import os
import sys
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

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "untried": None}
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
    thorough: Annotated[
        bool,
        typer.Option("--thorough", help="Also try each ability there, in a temp folder that is removed."),
    ] = False,
) -> None:
    """Check this machine and, with ALIAS, each link to that server. Exits with 1 if a check fails."""
    from farhand.client.trials.running import try_abilities
    from farhand.harness.install.status import profile_problems
    from farhand.signals import run_until_signalled

    if thorough and alias is None:
        raise typer.BadParameter("--thorough needs the ALIAS of a server to try.")
    checks: list[Check] = []

    def report(check: "Check") -> None:
        checks.append(check)
        if not as_json:
            _show(check)
        elif (check.name, check.state) == ("cleaning up", "failed"):  # after Ctrl-C no JSON is printed
            print(visible(check.detail, keep="\n"), file=sys.stderr, flush=True)

    async def examine(client: "Client") -> None:
        async for check in client.examine(alias, profile_problems):
            report(check)

    with_client(examine)
    if thorough and alias and any((check.name, check.state) == ("login", "ok") for check in checks):
        # Here a second Ctrl-C, too, must wait for the cleaning up.
        run_until_signalled(try_abilities(alias, report), also_on_interrupt=True)
    if as_json:
        print_json([check._asdict() for check in checks])
    elif alias is None:
        print("No server was contacted. Check one with `farhand doctor ALIAS`.")
    raise typer.Exit(any(check.state == "failed" for check in checks))
