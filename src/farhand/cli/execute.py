"""`farhand exec`."""

from typing import Annotated

import typer

from farhand.cli.aliases import complete_target
from farhand.cli.connecting import with_fleet

app = typer.Typer()


@app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="An alias, or tag:NAME.", autocompletion=complete_target)
    ],
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="Joined by spaces, as by ssh.")],
) -> None:
    """Run a command on a server, and exit as it did. It is audited, but not gated.

    With tag:NAME it runs on each such server, lines start with the alias, and the highest exit code wins.
    Exit code 255 also means that the command could not be run, or that its end was not seen.
    """
    from farhand.cli.streaming import run_in_terminal

    script = " ".join(command[1:] if command[0] == "--" else command)
    raise typer.Exit(with_fleet(lambda fleet: run_in_terminal(fleet, target, script)))
