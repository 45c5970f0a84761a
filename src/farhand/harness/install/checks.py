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


def harness(home: Path) -> str:
    """The harness drops a bundle whose `engines.dsh` it does not meet, and boots without it."""
    program = runtime.command()[0]
    with shadows([Profile(home, "any")]) as [shadow]:
        shadow.start("--version")
        version = _VERSION.search(shadow.finish(f"tell its version ({program})"))
    if version is None:
        raise InstallError(f"{program} is not the DeepSeek Harness: it printed no version.")
    wanted = bundle.read_json(bundle.SOURCE / "package.json")["engines"]["dsh"]
    lowest, beyond = _VERSION.finditer(wanted)
    if not _precedence(lowest) <= _precedence(version) < _precedence(beyond):
        raise InstallError(
            f"{program} is version {version[0]} of the harness, and the plugin needs {wanted}. Install such "
            "a version, or take that one off PATH to use the one in Farhand's `harness` extra."
        )
    return f"DeepSeek Harness {version[0]}: {program}"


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
