"""The harness with the rows that it has on Windows. PowerShell itself is scripted."""

import os
import subprocess
from contextlib import closing

import pytest
import yaml

from tests.page.clicks import open_folder, send
from tests.support.browser import WebHarness, chromium, open_page
from tests.support.model import bash, use

_ON_WINDOWS = {"process.platform === 'win32'": True, "process.platform !== 'win32'": False}


class _AsOnWindows(yaml.SafeLoader):
    pass


_AsOnWindows.add_constructor("tag:yaml.org,2002:js", lambda _, code: _ON_WINDOWS.get(code.value))


@pytest.fixture
def profile():
    return "headless"


@pytest.fixture(autouse=True)
def windows_rows(profile, harness, isolated, monkeypatch):
    """The web profile keeps its tools' rows inside a preset."""
    dump = subprocess.check_output(harness.command(profile, "--dump-config"), env=harness.environment())
    harness.patches += [
        {"id": row["id"], "disabled": _ON_WINDOWS[row["disabled"]]}
        for row in yaml.load(dump, yaml.BaseLoader)
        if row.get("disabled") in _ON_WINDOWS
    ]
    harness.patches += [row for row in yaml.load(dump, _AsOnWindows) if row["id"] == "preset-standard"]
    (isolated / "pwsh").write_text('#!/bin/sh\necho "pwsh in $PWD"\n')
    (isolated / "pwsh").chmod(0o755)
    monkeypatch.setenv("PATH", str(isolated), prepend=os.pathsep)


def pwsh(**arguments):
    return use("pwsh", description="Run a command", command="Get-Location", **arguments)


def offered(harness):
    return {"bash", "pwsh"} & {tool["name"] for tool in harness.model.requests[0]["tools"]}


def test_in_a_remote_workspace_bash_runs_there_and_pwsh_stays_local(harness, mirror, project):
    read, refused, local, remote, no_local_bash = harness.run(
        mirror,
        use("read", file_path="main.py"),
        pwsh(),
        pwsh(workdir=str(project)),
        bash("pwd; exit 3"),
        bash("touch here", workdir=str(project)),
        mode="danger-full-access",
    )

    assert offered(harness) == {"bash", "pwsh"}
    assert "print('hello')" in read.text
    assert (refused.is_error, "use bash" in refused.text) == (True, True)
    assert f"pwsh in {project}" in local.text
    assert remote.text == "/srv/app\n[exit code: 3]"
    assert (no_local_bash.is_error, "Use pwsh" in no_local_bash.text) == (True, True)
    assert list(project.iterdir()) == []


def test_bash_passes_the_gate_and_can_ask_for_a_wider_mode(harness, server, mirror):
    wider = {"sandbox_permissions": "workspace-write", "justification": "It must."}

    refused, allowed = harness.run(
        mirror, bash("touch a"), bash("touch b", **wider), mode="read-only", answers=["allowed-once"]
    )

    assert (refused.is_error, allowed.is_error) == (True, False)
    assert sorted(path.name for path in server.local("/srv/app").iterdir()) == ["b", "main.py"]


def test_a_local_workspace_is_offered_pwsh_alone(harness, project):
    harness.run(project, mode="danger-full-access")

    assert offered(harness) == {"pwsh"}
    assert "bash" not in str(harness.model.requests[0]["system"])


@pytest.mark.parametrize("profile", ["web"])
def test_the_page_s_conversations_get_bash_too(harness, server):
    harness.model.play(bash("pwd"), "That is where.")
    with closing(WebHarness(harness)) as web, chromium() as browser:
        page = open_page(browser, web.url)
        open_folder(page, "box", "/srv/home")
        send(page, "Where?")
        page.get_by_text("That is where.").wait_for()

    assert (offered(harness), harness.model.results[0].text) == ({"bash", "pwsh"}, "/srv/home\n")
