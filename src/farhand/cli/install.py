"""`farhand install` and `farhand web`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from farhand.errors import InputError
from farhand.text import visible

app = typer.Typer()

_MARKS = {"done": ("ok", "green"), "note": ("--", "dim"), "warning": ("!!", "yellow")}
_Embedded = Annotated[
    bool, typer.Option("--embedded", help="Use the embedded harness, in a home of its own, and not your dsh.")
]


def _checklist(*, no_color: bool = False) -> Callable[[str, str], None]:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True, color_system=None if no_color else "auto")
    return lambda mark, line: console.print(Text.assemble("  ", _MARKS[mark], "  ", visible(line)))


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(visible(question, keep="\n"), default=True)


def _choose_home(embedded: bool, *, will_start: bool = False) -> Path:
    from farhand.harness import runtime
    from farhand.harness.install.choice import home_to_use

    if embedded:
        return runtime.embedded_home()
    return home_to_use(_agrees, lambda line: print(visible(line)), will_start=will_start)


def _carry_out(work: Callable[[], str]) -> str:
    try:
        return work()
    except KeyboardInterrupt:
        print("farhand: Interrupted. Everything is as it was before.", file=sys.stderr)
        raise typer.Exit(130) from None


@app.command()
def install(
    keep_off: Annotated[
        bool, typer.Option("--keep-off", help="Do not offer remote workspaces in the page yet.")
    ] = False,
    enable: Annotated[bool, typer.Option("--enable", help="Offer remote workspaces in the page.")] = False,
    link: Annotated[
        bool, typer.Option("--link", help="Link the plugin in place of copying it, for development.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and plan, but write nothing.")] = False,
    no_color: Annotated[bool, typer.Option("--no-color", help="Print no colours.")] = False,
    uninstall: Annotated[
        bool, typer.Option("--uninstall", help="Remove the plugin. Servers and jobs are kept.")
    ] = False,
    dsh_home: Annotated[
        str | None, typer.Option(metavar="DIR", help="The harness's home, if not $DSH_HOME or ~/.dsh.")
    ] = None,
    profile: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Change only this profile. May be repeated.")
    ] = None,
    embedded: _Embedded = False,
) -> None:
    """Install the plugin into the harness, or update it. A failure changes nothing."""
    from farhand.harness.install import status
    from farhand.harness.install.installer import Installer

    if keep_off and enable:
        raise InputError("--keep-off and --enable contradict each other. Give one of them.")
    if uninstall and (keep_off or enable or link):
        raise InputError("--uninstall cannot be combined with --keep-off, --enable or --link.")
    if dsh_home is not None and not dsh_home.strip():
        raise InputError("--dsh-home needs a folder.")
    if dsh_home and embedded:
        raise InputError("--embedded has a home of its own, so it cannot be combined with --dsh-home.")
    if dsh_home:
        home = Path(dsh_home).expanduser().absolute()
    else:
        home = status.home_in_use() if uninstall and not embedded else _choose_home(embedded)
    installer = Installer(home, _checklist(no_color=no_color), profile or (), dry_run)
    enabled = enable if enable or keep_off else None
    advice = _carry_out(
        installer.uninstall if uninstall else lambda: installer.install(link=link, enabled=enabled)
    )
    print(f"\n{visible(advice)}")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def web(context: typer.Context, embedded: _Embedded = False) -> None:
    """Start the harness's web UI, installing the plugin first if needed.

    Other arguments go to the harness, such as `--port N` and `--no-open`.
    """
    from farhand.harness import runtime
    from farhand.harness.install import status
    from farhand.harness.install.profiles import Profile

    profile = Profile(_choose_home(embedded, will_start=True), "web")
    if not status.is_current(profile):
        from farhand.harness.install.installer import Installer

        installer = Installer(profile.home, _checklist(), [profile.name])
        _carry_out(lambda: installer.install(link=profile.is_linked))
        print()
    runtime.become(profile.home, ["--profile", profile.name, *context.args])
