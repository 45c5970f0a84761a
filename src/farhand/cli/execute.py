"""`farhand exec`."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from farhand.cli.aliases import complete_target
from farhand.cli.running import run_command

app = typer.Typer()


class _Exec(TyperCommand):
    """As with ssh, flags may stand on either side of the target. The command's own are left alone."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        target = _after_flags(args, 0)
        command = _after_flags(args, target + 1)
        flags = [*args[:target], *args[target + 1 : command]]
        return super().parse_args(ctx, [*flags, *args[target : target + 1], *args[command:]])


def _after_flags(words: list[str], start: int) -> int:
    while start < len(words) and words[start].partition("=")[0] in ("--parallel", "--stop-on-failure"):
        start += 2 if words[start] == "--parallel" else 1
    return start


@app.command("exec", cls=_Exec, context_settings={"allow_interspersed_args": False})
def execute(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="An alias, USER@ALIAS, tag:NAME, or a list such as a,b.",
            autocompletion=complete_target,
        ),
    ],
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="Joined by spaces, as by ssh.")],
    parallel: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many servers at once. By default, all.")
    ] = None,
    stop_on_failure: Annotated[
        bool,
        typer.Option(
            "--stop-on-failure", help="Begin no more once one has failed. Without --parallel, one at a time."
        ),
    ] = False,
) -> None:
    """Run a command on a server, and exit as it did. It is audited, but not gated.

    On several servers, lines start with the alias, and the highest exit code wins.
    Exit code 255 also means that the command could not be run, or that its end was not seen.
    """
    script = " ".join(command[1:] if command[0] == "--" else command)
    raise typer.Exit(run_command(target, script, parallel, stop_on_failure))
