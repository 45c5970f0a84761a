"""`farhand desktop`."""

from typing import Annotated

import typer

from farhand.cli.running import persons_client

app = typer.Typer()
desktop = typer.Typer(no_args_is_help=True, help="Look after desktop control.")
app.add_typer(desktop, name="desktop")


@desktop.command()
def release(yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Remove the agent's pointer and keyboard from the X11 display."""
    desktop = persons_client().desktop
    if not desktop.has_own_devices():
        print("The agent has no pointer or keyboard on this display.")
        return
    print("Removing the agent's pointer and keyboard can crash running Qt 6 programs. Save your work first.")
    if not yes:
        typer.confirm("Remove them?", abort=True)
    desktop.remove_own_devices()
    print("Removed. The agent's next action makes new ones.")
