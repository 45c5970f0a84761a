"""`farhand config`."""

import json
import os
from typing import Annotated, Any

import typer

from farhand.cli.output import AsJson, print_json, print_path, print_table
from farhand.cli.remarks import note, warn
from farhand.cli.running import persons_client
from farhand.text import visible

app = typer.Typer()
commands = typer.Typer()
app.add_typer(commands, name="config")


def _complete_setting(incomplete: str) -> list[str]:
    from farhand.settings import Settings

    return [name for name in Settings.model_fields if name.startswith(incomplete)]


Name = Annotated[str, typer.Argument(metavar="SETTING", autocompletion=_complete_setting)]


def _as_text(value: Any) -> str:
    """In a form that `set` takes back."""
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _say_in_force(name: str) -> None:
    from farhand.servers import config
    from farhand.settings import overrides

    settings = config.load().settings
    print(visible(f"{name} is {_as_text(settings.model_dump()[name]) or 'unset'}."))
    if variable := overrides().get(name):
        note(f"The change is saved, but {variable} overrides it in this environment.")
    if name == "read_only_allowlist":
        warn(*persons_client().servers.idle_allowlist_entries())
    warn(*settings.warnings)


@commands.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show the settings and where each value comes from, or change one."""
    if context.invoked_subcommand:
        return
    from farhand.servers import config

    settings, sources = config.load().settings, config.sources()
    values = settings.model_dump()
    if as_json:
        print_json([{"name": name, "value": values[name], "source": sources[name]} for name in values])
    else:
        rows = [(name, _as_text(values[name]), sources[name]) for name in values]
        print_table(("Setting", "Value", "From"), rows, if_empty="")
        print(visible(f"Change one with `farhand config set SETTING VALUE`, or in {config.path()}"))
    warn(*settings.warnings)


@commands.command()
def get(name: Name, as_json: AsJson = False) -> None:
    """Print the value in force."""
    from farhand.servers import config

    config.check_name(name)
    value = config.load().settings.model_dump()[name]
    print(json.dumps(value) if as_json else visible(_as_text(value)))


@commands.command("set", context_settings={"ignore_unknown_options": True})  # -1 is a value
def set_setting(name: Name, value: Annotated[str, typer.Argument(metavar="VALUE")]) -> None:
    """Store a value. Write a list with commas or as JSON, and the classifier as PROVIDER/MODEL."""
    from farhand.servers import config

    is_path = name == "ssh_config_path" or (name == "tailscale_bin" and os.path.dirname(value))
    if is_path and value and not value.startswith("~"):
        value = os.path.abspath(value)  # Farhand will run in other folders than this one
    config.set_setting(name, value)
    _say_in_force(name)


@commands.command()
def unset(name: Name) -> None:
    """Return a setting to its default."""
    from farhand.servers import config

    config.unset_setting(name)
    _say_in_force(name)


@commands.command()
def path() -> None:
    """Print the path of config.toml."""
    from farhand.servers import config

    print_path(config.path())
