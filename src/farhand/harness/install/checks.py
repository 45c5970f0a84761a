"""What must hold before anything is written. Each check returns its line of the checklist, or raises."""

import os
import re
import shutil
from pathlib import Path

from farhand.harness import runtime
from farhand.harness.install import bundle
from farhand.harness.install.profiles import Profile
from farhand.harness.install.shadow import shadows
from farhand.harness.install.transaction import InstallError
from farhand.settings import Settings
from farhand.ssh import openssh

_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([\w.-]+))?")


def ssh() -> str:
    return f"ssh: {openssh.client()}"


def _precedence(version: re.Match[str]) -> tuple[object, ...]:
    """Sorts as semantic versions do: 0.2.1-rc.2, 0.2.1-rc.10, 0.2.1."""
    *release, early = version.groups()
    parts = [(0, int(part)) if part.isdecimal() else (1, part) for part in (early or "").split(".")]
    return [int(number) for number in release], not early, parts


def version(home: Path) -> re.Match[str]:
    """That of the harness which runs in that home."""
    program = runtime.command(home)[0]
    with shadows([Profile(home, "any")]) as [shadow]:
        shadow.start("--version")
        found = _VERSION.search(shadow.finish(f"tell its version ({program})"))
    if found is None:
        raise InstallError(f"{program} is not the DeepSeek Harness: it printed no version.")
    return found


def mismatch(home: Path, found: re.Match[str]) -> str | None:
    """The harness drops a bundle whose `engines.dsh` it does not meet, and boots without it."""
    wanted = bundle.read_json(bundle.SOURCE / "package.json")["engines"]["dsh"]
    lowest, beyond = _VERSION.finditer(wanted)
    if _precedence(lowest) <= _precedence(found) < _precedence(beyond):
        return None
    return f"{runtime.command(home)[0]} is version {found[0]} of the harness, and the plugin needs {wanted}."


def harness(home: Path) -> str:
    found = version(home)
    if why := mismatch(home, found):
        raise InstallError(f"{why} Install such a version, or use --embedded.")
    return f"DeepSeek Harness {found[0]}: {runtime.command(home)[0]}"


def older_home(home: Path) -> str | None:
    """From 0.2 on, the harness imports and renames this file when it starts."""
    if not (home / "settings.yaml").exists():
        return None
    return f"{home} was last used by a harness older than 0.2. Starting a newer one there migrates it."


def writable(label: str, home: Path) -> str:
    nearest = next(folder for folder in (home, *home.parents) if os.path.lexists(folder))
    if not nearest.is_dir():
        raise InstallError(f"The {label} {home} cannot be used: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InstallError(f"The {label} {home} cannot be used: you may not write to {nearest}.")
    return f"{label.capitalize()}: {home}"


def tailscale(settings: Settings) -> str | None:
    """Tailscale is optional. It is only looked for, never started or asked."""
    program = shutil.which(settings.tailscale_bin)
    return program and f"Tailscale: {program}"
