"""`farhand job`."""

import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.aliases import Alias, complete_alias
from farhand.cli.output import AsJson, complain, print_json, print_table
from farhand.cli.running import with_client
from farhand.errors import FarhandError, InputError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client
    from farhand.jobs.job import Log

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="job", help="Run commands that outlive Farhand and the connection.")

_NARROW_COLUMNS_WIDTH = 52
_NO_EXIT_CODE = 255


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
    command: Annotated[str, typer.Argument(metavar="COMMAND", help="A shell command, in quotes.")] = "",
    cwd: Annotated[str | None, typer.Option(metavar="FOLDER", help="By default, the login's home.")] = None,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="On a terminal, for `job attach`. With no command, a shell.")
    ] = False,
) -> None:
    """Start a command on a server, and print the job's id."""

    if not (command or terminal):
        raise typer.BadParameter("Give a COMMAND, or --terminal for a shell.")
    if context.args or command.startswith("-"):  # a guess at which words are ours could run something else
        raise InputError("Put the whole command in quotes: farhand job start ALIAS 'COMMAND' [--cwd FOLDER]")
    print(with_client(lambda client: client.jobs.start(alias, command, cwd, terminal=terminal)).id)


@commands.command("list")
def list_jobs(
    alias: Annotated[str | None, typer.Argument(metavar="[ALIAS]", autocompletion=complete_alias)] = None,
    as_json: AsJson = False,
) -> None:
    """Show how each job stands, oldest first."""

    jobs = with_client(lambda client: client.jobs.list(alias))
    if as_json:
        print_json([job.model_dump(mode="json") for job in jobs])
        return
    rows = [
        (
            job.id,
            job.server,
            ("stopped" if job.was_stopped else job.state)
            + ", processes remain" * (job.has_ended and job.processes_remain),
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
    for job in jobs:
        if (job.note or job.ports) and job.state in ("running", "finished"):
            print(visible(job.summary), file=sys.stderr)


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
    from farhand.client import following

    if offset and tail is not None:
        raise InputError("Give --offset or --tail, not both.")

    def on_loss(_: FarhandError) -> None:
        print("farhand: Lost touch with the job's server. Trying again until it answers.", file=sys.stderr)

    async def show(client: "Client") -> None:
        start = offset if tail is None else await following.start_of_last_lines(client.jobs, job_id, tail)
        parts = (
            following.to_the_end(client.jobs, job_id, start, on_loss)
            if follow
            else following.so_far(client.jobs, job_id, start)
        )
        async for part in parts:
            _print_part(part)
        if follow or part.job.note:
            print(visible(part.job.summary), file=sys.stderr)

    with_client(show)


def _print_part(part: "Log") -> None:
    from farhand.jobs.job import without_colours
    from farhand.jobs.screen import as_lines

    if sys.stdout.isatty():
        text = as_lines(part.text) if part.job.terminal else without_colours(part.text)
        sys.stdout.write(visible(text, keep="\n\r\t"))
    else:
        sys.stdout.buffer.write(part.data)
    sys.stdout.flush()


@commands.command()
def wait(job_id: JobId) -> None:
    """Wait for a job's end, and exit as it did: with 255 if that is unknown. Ctrl-C leaves it running."""
    try:
        job = with_client(lambda client: client.jobs.wait(job_id)).job
    except FarhandError as error:
        complain(error)
        raise typer.Exit(_NO_EXIT_CODE) from None
    print(visible(job.summary), file=sys.stderr)
    raise typer.Exit(_NO_EXIT_CODE if job.exit_code is None else job.exit_code)


@commands.command()
def attach(job_id: JobId) -> None:
    """Watch a job's terminal, and type in it. Ctrl-] leaves it running."""
    from farhand.cli.attaching import sit_at

    print(visible(with_client(lambda client: sit_at(client, job_id))), file=sys.stderr)


@commands.command()
def stop(job_id: JobId) -> None:
    """End a job and all that it started: TERM, then KILL."""

    print(visible(with_client(lambda client: client.jobs.stop(job_id)).summary))


@commands.command()
def forget(
    job_id: Annotated[str | None, typer.Argument(metavar="[ID]", autocompletion=_complete_id)] = None,
) -> None:
    """Delete every job of which nothing is alive, and its log, or only that one."""
    from farhand.jobs.job import describe_forgetting

    outcome = with_client(lambda client: client.jobs.forget(job_id))
    print(visible(describe_forgetting(*outcome), keep="\n"))
