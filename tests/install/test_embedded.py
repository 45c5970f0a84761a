"""The embedded harness beside an older one, whose home it must not migrate."""

import os
import pty
import stat
import subprocess
import sys

import pytest

from farhand.harness import runtime
from farhand.harness.install import status
from tests.install.homes import bundles, contents, live_in, put
from tests.support.cli import FARHAND


@pytest.fixture
def separate(isolated):
    return isolated / "farhand/harness"


@pytest.fixture
def older(home, tmp_path, monkeypatch):
    """npm's harness is on PATH, and has a home. Yields its program, and sees that the home stays as it is."""
    live_in(home)
    before = contents(home)
    program = put(tmp_path / "bin/dsh", "#!/bin/sh\necho 0.1.5\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    yield program
    assert contents(home) == before


@pytest.fixture
def started(monkeypatch):
    """The program and home of each harness that `farhand web` would have become."""
    started = []
    monkeypatch.setattr(os, "execve", lambda program, _, env: started.append((program, env["DSH_HOME"])))
    return started


def at_a_terminal(typed, *arguments):
    ours, theirs = pty.openpty()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs) as terminal:
        keyboard.write(typed)
        return subprocess.run(
            [*FARHAND, *arguments], stdin=terminal, capture_output=True, text=True, check=False
        )


@pytest.mark.parametrize("command", ["install", "web"])
def test_with_nobody_to_ask_it_names_the_flag(run, older, separate, command):
    printed = run(command, expect=1)

    assert f"{older} is version 0.1.5 of the harness" in printed
    assert f"add --embedded to use the embedded harness, with a home of its own in {separate}" in printed
    assert not separate.exists()


def test_a_no_changes_nothing(older, separate):
    declined = at_a_terminal(b"n\n", "web")

    assert declined.returncode == 1
    assert "Use it? [Y/n]" in declined.stdout
    assert not separate.exists()


def test_a_yes_is_asked_for_once_and_followed_by_every_command(run, older, home, separate, started):
    agreed = at_a_terminal(b"y\n", "install", "--profile", "web")

    assert f"{home} stays as it is" in agreed.stdout
    assert "Booted web" in agreed.stdout
    assert stat.S_IMODE(separate.parent.stat().st_mode) == 0o700

    assert "Using the embedded harness" in run("web")
    assert started == [(runtime.command(separate)[0], str(separate))]
    assert "deepseek_harness_runtime" in started[0][0]

    assert status.profile_problems() == []
    (separate / "profiles/web/node_modules/dsh-farhand/launch.json").unlink()
    assert "`farhand install --embedded --profile web`" in status.profile_problems()[0]

    assert "Profile web: plugin removed" in run("install", "--uninstall")


@pytest.mark.usefixtures("without_boots")
def test_the_flag_needs_no_question(run, older, separate, started):
    run("web", "--embedded")

    assert "dsh-farhand" in bundles(separate, "web")
    assert started[0][1] == str(separate)
    assert "cannot be combined" in run("install", "--embedded", "--dsh-home", "x", expect=1)


def test_without_the_extra_it_says_how_to_get_it(run, older, monkeypatch):
    monkeypatch.setitem(sys.modules, "deepseek_harness_runtime", None)

    assert "install Farhand again as `farhand[harness]`" in run("web", expect=1)
    assert "This Farhand has no embedded harness" in run("web", "--embedded", expect=1)


@pytest.mark.usefixtures("without_boots")
def test_an_older_harness_that_came_after_the_plugin_is_not_started(run, tmp_path, started, monkeypatch):
    run("install")
    put(tmp_path / "bin/dsh", "#!/bin/sh\necho 0.1.5\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    assert "add --embedded" in run("web", expect=1)
    assert started == []


@pytest.mark.usefixtures("without_boots")
def test_the_home_of_an_older_harness_that_is_not_on_path_is_migrated_only_knowingly(run, home, started):
    live_in(home)
    before = contents(home)

    assert "Either run `farhand install` first, or add --embedded" in run("web", expect=1)
    assert contents(home) == before

    assert f"!!  {home} was last used by a harness older than 0.2" in run("install")
    run("web")
    assert started[0][1] == str(home)
