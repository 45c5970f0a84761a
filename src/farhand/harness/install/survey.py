"""What the harness makes of each profile without Farhand, and whether another plugin is in the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from farhand.harness.install import manifest
from farhand.harness.install.profiles import Profile
from farhand.harness.install.shadow import Shadow, shadows
from farhand.harness.install.transaction import InstallError

_PROVIDERS = ("fs-sandbox", "bash-sandbox", "subprocess")


@dataclass(frozen=True)
class Survey:
    profile: Profile
    manifest: str
    """The text to add the plugin to."""
    missing: dict[str, bytes]
    """The other files that the harness would make on first use."""
    rows: list[dict[str, Any]]


def _rows(dump: str) -> list[dict[str, Any]]:
    """The rows of `--dump-config`, each with the layers that made it. Every scalar stays a string."""
    _, *sections = re.split(r"(?m)^# == (.*)$", dump)
    return [
        {**row, "layers": layers}
        for layers, body in zip(sections[::2], sections[1::2], strict=True)
        for row in yaml.load(body, yaml.BaseLoader)
    ]


def _refuse_conflicts(shadow: Shadow, rows: list[dict[str, Any]]) -> None:
    name = shadow.real.name
    by_id = {row.get("id"): row for row in rows}
    for provider in _PROVIDERS:
        if (row := by_id.get(provider)) is None:
            raise InstallError(f"The profile {name} has no {provider} row to extend.{shadow.complaints()}")
        disabled = row.get("disabled", "false")
        shipped = row["name"].startswith("@deepseek-ai/") and "isolate" not in row
        if not shipped or disabled not in ("false", "process.platform === 'win32'"):
            culprit = row["layers"].rpartition("patched by ")[2]
            culprit = culprit.replace(str(shadow.profile.home), str(shadow.real.home))
            raise InstallError(
                f"In the profile {name}, {culprit} already replaces or turns off the provider {provider}, "
                "which Farhand replaces too. Remove it from that profile, or choose others with --profile."
            )


def _read(shadow: Shadow, given: str | None) -> Survey:
    real = shadow.real
    rows = _rows(shadow.finish(f"read its profile {real.name}"))
    _refuse_conflicts(shadow, rows)
    if given is not None:
        kept = shadow.profile.read_manifest()  # the harness brings an older release's manifest up to date
        return Survey(real, real.read_manifest() if kept == given else kept, {}, rows)
    made = (path for path in shadow.profile.folder.iterdir() if path != shadow.profile.manifest)
    missing = [path for path in made if path.is_file() and not (real.folder / path.name).exists()]
    return Survey(
        real, shadow.profile.read_manifest(), {path.name: path.read_bytes() for path in missing}, rows
    )


def survey(profiles: Sequence[Profile]) -> list[Survey]:
    texts = [manifest.without_plugin(each.read_manifest()) if each.exists else None for each in profiles]
    with shadows(profiles) as copies:
        for shadow, text in zip(copies, texts, strict=True):
            if text is not None:
                shadow.profile.manifest.write_bytes(text.encode())
            shadow.start(f"--profile={shadow.real.name}", "--dump-config")
        return [_read(shadow, text) for shadow, text in zip(copies, texts, strict=True)]
