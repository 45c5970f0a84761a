"""The harness with the rows that it has on Windows. PowerShell itself is scripted."""

import os
import subprocess

import pytest
import yaml

from tests.support.model import use

_ON_WINDOWS = {"process.platform === 'win32'": True, "process.platform !== 'win32'": False}


@pytest.fixture(autouse=True)
def windows_rows(harness, isolated, monkeypatch):
    dump = subprocess.check_output(harness.command("headless", "--dump-config"), env=harness.environment())
    harness.patches += [
        {"id": row["id"], "disabled": _ON_WINDOWS[row["disabled"]]}
        for row in yaml.load(dump, yaml.BaseLoader)
        if row.get("disabled") in _ON_WINDOWS
    ]
    (isolated / "pwsh").write_text('#!/bin/sh\necho "pwsh in $PWD"\n')
    (isolated / "pwsh").chmod(0o755)
    monkeypatch.setenv("PATH", str(isolated), prepend=os.pathsep)


def test_pwsh_stays_local_and_is_refused_in_a_mirror(harness, mirror, project):
    def pwsh(**arguments):
        return use("pwsh", description="Run a command", command="Get-Location", **arguments)

    read, refused, local, remote = harness.run(
        mirror,
        use("read", file_path="main.py"),
        pwsh(),
        pwsh(workdir=str(project)),
        use("remote_exec", server="box", command="pwd"),
        mode="danger-full-access",
    )

    assert "bash" not in [tool["name"] for tool in harness.model.requests[0]["tools"]]
    assert "print('hello')" in read.text
    assert refused.is_error
    assert "use remote_exec" in refused.text
    assert f"pwsh in {project}" in local.text
    assert "/srv/app" in remote.text
