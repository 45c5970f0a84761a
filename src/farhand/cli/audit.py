"""`farhand audit`."""

from typing import Annotated

import typer

from farhand.cli.output import AsJson, print_json, print_table
from farhand.cli.running import persons_client

app = typer.Typer()


@app.command()
def audit(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many of the latest to show.")] = 100,
    server: Annotated[str | None, typer.Option(metavar="ALIAS", help="Only this server's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what was run and what was refused, oldest first."""
    records = persons_client().audit(limit, server)
    if as_json:
        print_json([record.model_dump(mode="json", exclude_none=True) for record in records])
        return
    rows = [
        (
            f"{record.time.astimezone():%Y-%m-%d %H:%M:%S}",
            record.server,
            record.tool,
            record.stage,
            record.outcome if record.exit_code is None else f"{record.outcome} {record.exit_code}",
            record.command,
            record.reason,
        )
        for record in records
    ]
    headings = ("Time", "Server", "Tool", "Stage", "Outcome", "Command", "Reason")
    print_table(headings, rows, if_empty="Nothing has been run yet.")
