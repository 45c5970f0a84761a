"""`farhand install` and `farhand web`."""

import typer

app = typer.Typer()


@app.command()
def install() -> None:
    """Install the plugin into the harness."""
    from farhand.harness import installer, runtime

    for profile in installer.install(runtime.dsh_home()):
        print(f"Installed into {profile}")
