"""Booting the real harness on what was installed, with no model, no telemetry and no task."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from farhand.harness.install import bundle
from farhand.harness.install.shadow import PATIENCE_S, Shadow, shadows
from farhand.harness.install.survey import Survey
from farhand.harness.install.transaction import InstallError

_PROBE = Path(__file__).with_name("probe.mjs")
_LEFT_OUT = (
    # What talks to DeepSeek, to a model, or to the user's MCP servers.
    "@deepseek-ai/dsh-session-telemetry-otel",
    "@deepseek-ai/dsh-session-log-deepseek",
    "@deepseek-ai/dsh-plugin-package-inventory-deepseek",
    "@deepseek-ai/dsh-llm-deepseek",
    "@deepseek-ai/dsh-llm-pi-ai",
    "@deepseek-ai/dsh-mcp-client",
    # What waits for a task or a client.
    "@deepseek-ai/dsh-headless",
    "@deepseek-ai/dsh-acp",
    "@deepseek-ai/dsh-sdk-",
)
_UNSEEN_WEB_PAGE = {
    "webserver": {"host": "127.0.0.1", "port": 0},
    "web-runtime": {"openBrowser": False, "printUrl": False},
}


def _start(shadow: Shadow, rows: list[dict[str, Any]]) -> None:
    patches: list[dict[str, Any]] = []
    for row in rows:
        if "id" in row and row.get("name", "").startswith(_LEFT_OUT):
            patches.append({"id": row["id"], "disabled": True})
        elif row.get("id") in _UNSEEN_WEB_PAGE:
            patches.append({"id": row["id"], "config": _UNSEEN_WEB_PAGE[row["id"]]})
    config = {
        "plugin": shadow.profile.plugin.resolve().as_uri(),
        "report": str(shadow.scratch / "report.json"),
        "patienceMs": PATIENCE_S * 1000,
    }
    patches.append({"insert": [{"id": "install-probe", "name": str(_PROBE), "config": config}]})
    patch = shadow.scratch / "probe.yml"
    patch.write_text(json.dumps(patches, ensure_ascii=False), encoding="utf-8")
    shadow.start(f"--profile={shadow.real.name}", "--patch", str(patch))


def _tools(shadow: Shadow) -> list[str]:
    name = shadow.real.name
    shadow.finish(f"boot its profile {name} with the plugin")
    report = bundle.read_json(shadow.scratch / "report.json")
    if "tools" not in report:
        problem = report.get("problem", "The harness ended before it was ready.")
        raise InstallError(f"The plugin does not work in the profile {name}. {problem}{shadow.complaints()}")
    return list(report["tools"])


def verify(surveys: Sequence[Survey]) -> list[list[str]]:
    """The tools that each profile was seen to load."""
    with shadows([each.profile for each in surveys]) as copies:
        for shadow, each in zip(copies, surveys, strict=True):
            _start(shadow, each.rows)
        return [_tools(shadow) for shadow in copies]
