"""`farhand job`."""

import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.aliases import Alias, complete_alias
from farhand.cli.connecting import with_fleet
from farhand.cli.output import AsJson, print_json, print_table
from farhand.errors import FarhandError, InputError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.host.fleet import Fleet
    from farhand.jobs.job import Log

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="job", help="Run commands that outlive Farhand and the connection.")

_NARROW_COLUMNS_WIDTH = 52


def _complete_id(incomplete: str) -> list[str]:
    from farhand.jobs import records

    try:
        return [record.id for record in records.on(None) if record.id.startswith(incomplete)]
    except FarhandError:
        return []


JobId = Annotated[str, typer.Argument(metavar="ID", autocompletion=_complete_id)]


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def start(
    context: typer.Context,
    alias: Alias,
    command: Annotated[str, typer.Argument(metavar="COMMAND", help="A shell command, in quotes.")],
    cwd: Annotated[str | None, typer.Option(metavar="FOLDER", help="By default, the login's home.")] = None,
) -> None:
    """Start a command on a server, and print the job's id."""
    from farhand.gate.caller import Caller
    from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
    from farhand.jobs import control

    if context.args or command.startswith("-"):  # a guess at which words are ours could run something else
        raise InputError("Put the whole command in quotes: farhand job start ALIAS 'COMMAND' [--cwd FOLDER]")
    clearance = Clearance(Caller(), Action(control.TOOL, [alias], command, cwd), BY_A_PERSON)
    print(with_fleet(lambda fleet: control.start(fleet, clearance)).id)


@commands.command("list")
def list_jobs(
    alias: Annotated[str | None, typer.Argument(metavar="[ALIAS]", autocompletion=complete_alias)] = None,
    as_json: AsJson = False,
) -> None:
    """Show how each job stands, oldest first."""
    from farhand.jobs import control

    jobs = with_fleet(lambda fleet: control.list_jobs(fleet, alias))
    if as_json:
        print_json([job.model_dump(mode="json") for job in jobs])
        return
    rows = [
        (
            job.id,
            job.server,
            job.state,
            job.exit_code,
            f"{job.started.astimezone():%m-%d %H:%M}",
            _brief(job.command),
            _brief(job.last_line),
        )
        for job in jobs
    ]
    print_table(("Id", "Server", "State", "Exit", "Started", "Command", "Output"), rows, if_empty="No jobs.")
    for note in dict.fromkeys(job.note for job in jobs if job.state == "unknown"):
        print(visible(f"Unknown: {note}", keep="\n"), file=sys.stderr)


def _brief(text: str) -> str:
    """Short enough for half of what the narrow columns leave of a terminal, or for two lines of it."""
    width = (
        max((shutil.get_terminal_size().columns - _NARROW_COLUMNS_WIDTH) // 2, 26)
        if sys.stdout.isatty()
        else 200
    )
    return text if len(text) <= width else text[: width - 3] + "..."


@commands.command()
def log(
    job_id: JobId,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    offset: Annotated[int, typer.Option(min=0, metavar="BYTES", help="Skip this much of the log.")] = 0,
    tail: Annotated[
        int | None, typer.Option("--tail", "-n", min=0, metavar="LINES", help="Skip all but the last lines.")
    ] = None,
) -> None:
    """Print what a job has printed, on either stream. Ctrl-C leaves the job running."""
    from farhand.jobs import following

    if offset and tail is not None:
        raise InputError("Give --offset or --tail, not both.")

    def on_loss(_: FarhandError) -> None:
        print("farhand: Lost touch with the job's server. Trying again until it answers.", file=sys.stderr)

    async def show(fleet: "Fleet") -> None:
        start = offset if tail is None else await following.start_of_last_lines(fleet, job_id, tail)
        parts = (
            following.to_the_end(fleet, job_id, start, on_loss)
            if follow
            else following.so_far(fleet, job_id, start)
        )
        async for part in parts:
            _print_part(part)
        if follow or part.job.note:
            print(visible(part.job.summary), file=sys.stderr)

    with_fleet(show)


def _print_part(part: "Log") -> None:
    from farhand.jobs.job import without_colours

    if sys.stdout.isatty():
        sys.stdout.write(visible(without_colours(part.text), keep="\n\r\t"))
    else:
        sys.stdout.buffer.write(part.data)
    sys.stdout.flush()


@commands.command()
def stop(job_id: JobId) -> None:
    """End a job and all that it started: TERM, then KILL."""
    from farhand.gate.caller import Caller
    from farhand.jobs import control

    print(visible(with_fleet(lambda fleet: control.stop(fleet, Caller(), job_id)).summary))


@commands.command()
def forget(
    job_id: Annotated[str | None, typer.Argument(metavar="[ID]", autocompletion=_complete_id)] = None,
) -> None:
    """Delete every ended job and its log, or only that one."""
    from farhand.gate.caller import Caller
    from farhand.jobs import control
    from farhand.jobs.job import describe_forgetting

    outcome = with_fleet(lambda fleet: control.forget(fleet, Caller(), job_id))
    print(visible(describe_forgetting(*outcome), keep="\n"))
