"""Farhand as people get it: installed outside the checkout, with nothing of the checkout's on PATH."""

import json
import os
import subprocess
import sys
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest

from tests.install.main_job import do_the_main_job
from tests.support.harness import Harness

pytestmark = pytest.mark.timeout(600)

OURS = Path(sys.executable).parent
ROOT = Path(__file__).parents[2]


def run(*command, expect=0):
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == expect, finished.stderr
    return finished.stdout + finished.stderr


@pytest.fixture(autouse=True)
def elsewhere(isolated, tmp_path, uv_cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(each for each in os.get_exec_path() if each != str(OURS)))
    monkeypatch.setenv("UV_CACHE_DIR", uv_cache)
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("UV_PYTHON", os.path.realpath(sys.executable))


@pytest.fixture
def does_the_main_job(isolated, server, monkeypatch):
    def does_the_main_job(farhand, environment):
        run(farhand, "install", "--profile", "headless")
        launch = json.loads(
            (isolated / "dsh/profiles/headless/node_modules/dsh-farhand/launch.json").read_text()
        )
        assert Path(launch["python"]).is_relative_to(environment)

        monkeypatch.setenv("PATH", str(environment / "bin"), prepend=os.pathsep)
        with closing(Harness(isolated)) as harness:
            do_the_main_job(harness, server, farhand)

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
    does_the_main_job(farhand, environment)


def test_pip_installs_from_a_git_url(repository, tmp_path, does_the_main_job):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", environment)
    url = f"git+file://localhost{repository}"  # an old pip wants a host
    run(environment / "bin/pip", "install", "--no-compile", f"farhand[harness] @ {url}")

    does_the_main_job(environment / "bin/farhand", environment)


def test_uv_installs_it_as_a_tool(repository, tmp_path, does_the_main_job, monkeypatch):
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    run(OURS / "uv", "tool", "install", f"farhand[harness] @ git+{repository.as_uri()}")

    does_the_main_job(tmp_path / "bin/farhand", tmp_path / "tools/farhand")


def resolved(platform, python, *options):
    return run(
        *(OURS / "uv", "pip", "compile", ROOT / "pyproject.toml", "--quiet", "--no-header", "--no-annotate"),
        *("--extra", "harness", "--group", f"{ROOT / 'pyproject.toml'}:demo"),
        *("--python-platform", platform, "--python-version", python, *options),
    )


@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize(
    "platform",
    ["aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc", "aarch64-manylinux_2_28"],
)
def test_what_an_installer_chooses_comes_as_wheels(platform, python, monkeypatch):
    """An installer takes the newest release even if it has to compile it."""
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")

    chosen = resolved(platform, python)

    assert "deepseek-harness-runtime-bin==" in chosen
    assert "asyncssh==" in chosen
    assert chosen == resolved(platform, python, "--only-binary", ":all:", "--no-binary", "xcffib")


@pytest.mark.linux
def test_xcffib_which_publishes_no_wheel_has_nothing_to_compile():
    assert "Tag: py3-none-any" in metadata.distribution("xcffib").read_text("WHEEL")
