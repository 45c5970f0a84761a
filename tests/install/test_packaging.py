"""Farhand as people get it: installed outside the checkout, with nothing of the checkout's on PATH."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.harness import Harness
from tests.support.model import bash, use

pytestmark = pytest.mark.timeout(600)

OURS = Path(sys.executable).parent


def run(*command, expect=0):
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == expect, finished.stderr
    return finished.stdout + finished.stderr


@pytest.fixture(autouse=True)
def elsewhere(isolated, tmp_path, uv_cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(each for each in os.get_exec_path() if each != str(OURS)))
    monkeypatch.setenv("UV_CACHE_DIR", uv_cache)
    monkeypatch.setenv("UV_PYTHON", os.path.realpath(sys.executable))


@pytest.fixture
def does_the_main_job(isolated, server, monkeypatch):
    def does_the_main_job(farhand, environment):
        server.put("/srv/app/main.py", "print('old')\n")
        run(farhand, "install", "--profile", "headless")
        launch = json.loads(
            (isolated / "dsh/profiles/headless/node_modules/dsh-farhand/launch.json").read_text()
        )
        assert Path(launch["python"]).is_relative_to(environment)

        monkeypatch.setenv("PATH", str(environment / "bin"), prepend=os.pathsep)
        with closing(Harness(isolated)) as harness:
            *_, ran = harness.run(
                run(farhand, "open", "box:/srv/app").strip(),
                use("read", file_path="main.py"),
                use("edit", file_path="main.py", old_string="old", new_string="new"),
                bash("pwd; cat main.py"),
            )
        return ran.text == "/srv/app\nprint('new')\n"

    return does_the_main_job


def test_a_wheel_without_the_extra_works_alone_and_with_the_user_s_own_harness(
    repository, tmp_path, does_the_main_job, monkeypatch
):
    environment, own = tmp_path / "environment", tmp_path / "own"
    run(OURS / "uv", "build", "--out-dir", tmp_path / "dist", repository)  # the wheel is made from the sdist
    run(OURS / "uv", "venv", environment)
    run(OURS / "uv", "pip", "install", "--python", environment, *tmp_path.glob("dist/*.whl"))
    farhand = environment / "bin/farhand"

    assert run(farhand, "exec", "box", "pwd") == "/srv/home\n"
    assert run(farhand, "check", "ls").startswith("auto")
    assert "There is no `dsh` on PATH" in run(farhand, "install", expect=1)
    assert {path.name for path in environment.glob("lib/*/*/farhand_guide/*")} == {"en.md", "fr.md", "zh.md"}

    own.mkdir()
    (own / "dsh").symlink_to(OURS / "dsh")
    monkeypatch.setenv("PATH", str(own), prepend=os.pathsep)
    assert does_the_main_job(farhand, environment)


def test_pip_installs_from_a_git_url(repository, tmp_path, does_the_main_job):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", environment)
    url = f"git+file://localhost{repository}"  # an old pip wants a host
    run(environment / "bin/pip", "install", "--no-compile", f"farhand[harness] @ {url}")

    assert does_the_main_job(environment / "bin/farhand", environment)


def test_uv_installs_it_as_a_tool(repository, tmp_path, does_the_main_job, monkeypatch):
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    run(OURS / "uv", "tool", "install", f"farhand[harness] @ git+{repository.as_uri()}")

    assert does_the_main_job(tmp_path / "bin/farhand", tmp_path / "tools/farhand")
