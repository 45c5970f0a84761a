"""`farhand job`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.connecting import with_fleet
from farhand.cli.output import AsJson, print_json, print_table
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.host.fleet import Fleet
    from farhand.jobs.job import Log

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="job", help="Run commands that outlive Farhand and the connection.")

JobId = Annotated[str, typer.Argument(metavar="ID")]

_POLL_SECONDS = 0.3
_CELL_WIDTH = 48


@commands.command()
def start(
    alias: str,
    command: Annotated[str, typer.Argument(help="A shell command, in quotes.")],
    cwd: Annotated[str | None, typer.Option(metavar="FOLDER", help="By default, the login's home.")] = None,
) -> None:
    """Start a command on a server, and print the job's id."""
    from farhand.gate.caller import Caller
    from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
    from farhand.jobs import control

    clearance = Clearance(Caller(), Action(control.TOOL, [alias], command, cwd), BY_A_PERSON)
    print(with_fleet(lambda fleet: control.start(fleet, clearance)).id)


@commands.command("list")
def list_jobs(as_json: AsJson = False) -> None:
    """Show how each job stands, oldest first."""
    from farhand.jobs import control

    jobs = with_fleet(control.list_jobs)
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
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 3] + "..."


@commands.command()
def log(
    job_id: JobId,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
    offset: Annotated[int, typer.Option(min=0, metavar="BYTES", help="Skip this much of the log.")] = 0,
) -> None:
    """Print what a job has printed."""
    import asyncio

    from farhand.jobs import control

    async def show(fleet: "Fleet") -> None:
        part = await control.read_log(fleet, job_id, offset)
        size = part.job.log_bytes or 0  # without --follow, a job that keeps printing must not hold us
        _print_part(part)
        while part.job.state != "unknown" and not part.is_last and (follow or part.next_offset < size):
            if not (part.data and part.has_more):
                await asyncio.sleep(_POLL_SECONDS)
            size = min(size, part.job.log_bytes or 0)
            part = await control.read_log(fleet, job_id, max(offset, part.next_offset))
            _print_part(part)
        if part.job.state == "unknown":
            raise control.JobError(part.job.summary)
        if follow or part.job.note:
            print(visible(part.job.summary), file=sys.stderr)

    with_fleet(show)


def _print_part(part: "Log") -> None:
    if sys.stdout.isatty():
        sys.stdout.write(visible(part.text, keep="\n\r\t"))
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
def forget(job_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None) -> None:
    """Delete every ended job and its log, or only that one."""
    from farhand.gate.caller import Caller
    from farhand.jobs import control
    from farhand.jobs.job import describe_forgetting

    outcome = with_fleet(lambda fleet: control.forget(fleet, Caller(), job_id))
    print(visible(describe_forgetting(*outcome), keep="\n"))
