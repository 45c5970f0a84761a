"""`farhand exec`."""

from typing import Annotated

import typer

from farhand.cli.aliases import complete_target
from farhand.cli.running import with_client

app = typer.Typer()


@app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET", help="An alias, USER@ALIAS or tag:NAME.", autocompletion=complete_target
        ),
    ],
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="Joined by spaces, as by ssh.")],
) -> None:
    """Run a command on a server, and exit as it did. It is audited, but not gated.

    With tag:NAME it runs on each such server, lines start with the alias, and the highest exit code wins.
    Exit code 255 also means that the command could not be run, or that its end was not seen.
    """
    from farhand.cli.streaming import run_in_terminal

    script = " ".join(command[1:] if command[0] == "--" else command)
    raise typer.Exit(with_client(lambda client: run_in_terminal(client, target, script), "exec"))
