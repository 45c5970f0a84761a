"""What stops an install before it writes, and which harness is used."""

import os
import sys

import pytest

from farhand.harness import runtime
from farhand.harness.install import checks
from farhand.harness.install.transaction import InstallError
from tests.install.homes import add_plugin, contents, make_profile, put
from tests.support.processes import program


@pytest.fixture
def path(tmp_path, monkeypatch):
    """The only folder on PATH. It holds `ssh`."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "ssh").symlink_to(program("ssh"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def script(file, body):
    put(file, f"#!/bin/sh\n{body}\n").chmod(0o755)


@pytest.mark.parametrize(
    ("platform", "command"),
    [
        ("linux", "apt install openssh-client"),
        ("darwin", "brew install openssh"),
        ("win32", "Add-WindowsCapability"),
    ],
)
def test_without_ssh_the_error_says_how_to_get_it(run, home, path, monkeypatch, platform, command):
    (path / "ssh").unlink()
    assert "There is no `ssh` on PATH" in run("install", expect=1)

    monkeypatch.setattr("farhand.ssh.failures.sys", type("Platform", (), {"platform": platform}))

    assert command in run("install", expect=1)
    assert not home.exists()


def test_the_user_s_own_harness_comes_before_the_embedded_one(path):
    assert "deepseek_harness_runtime" in runtime.command()[0]

    script(path / "dsh", "")

    assert runtime.command() == [str(path / "dsh")]


@pytest.mark.parametrize("version", ["0.2.1-rc.2", "0.2.1-rc.10", "0.2.1", "0.2.12"])
def test_a_harness_in_range_is_accepted(home, path, version):
    script(path / "dsh", f"echo {version}")

    assert checks.harness(home) == f"DeepSeek Harness {version}: {path / 'dsh'}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo 0.1.1", "is version 0.1.1 of the harness, and the plugin needs >=0.2.1-rc.2"),
        ("echo 0.2.1-rc.1", "is version 0.2.1-rc.1"),
        ("echo 0.3.0-alpha.1", "is version 0.3.0-alpha.1"),
        ("echo hello", "is not the DeepSeek Harness"),
        ("echo 'env: node: not found' >&2; exit 127", "(exit code 127).\n  env: node: not found"),
    ],
)
def test_another_dsh_is_refused(run, home, path, body, message):
    script(path / "dsh", body)

    printed = run("install", expect=1)

    assert message in printed
    assert str(path / "dsh") in printed
    assert not home.exists()


def test_a_harness_that_hangs_is_ended(home, path, monkeypatch):
    script(path / "dsh", f"exec {sys.executable} -c 'import time; time.sleep(600)'")
    monkeypatch.setattr("farhand.harness.install.shadow.PATIENCE_S", 0.1)

    with pytest.raises(InstallError, match=r"could not tell its version .* within"):
        checks.harness(home)


def test_a_home_that_is_a_file_is_refused(run, home):
    put(home, "mine")

    assert f"{home} is not a folder" in run("install", expect=1)
    assert home.read_text() == "mine"


def test_a_home_that_may_not_be_written_is_refused(run, home, monkeypatch):
    home.mkdir()
    access = os.access  # scripted, since root may write anywhere
    monkeypatch.setattr(os, "access", lambda path, mode: path != home and access(path, mode))

    assert f"you may not write to {home}" in run("install", expect=1)


@pytest.mark.usefixtures("without_boots")
def test_tailscale_is_reported_but_never_run(run, isolated):
    assert "Tailscale: not found, and not required" in run("install")

    script(isolated / "no_tailscale", f"touch {isolated}/ran")

    assert f"ok  Tailscale: {isolated / 'no_tailscale'}" in run("install")
    assert not (isolated / "ran").exists()


def test_a_plugin_that_replaces_the_same_provider_is_named(run, home):
    replacement = [{"id": "fs-sandbox", "disabled": True}, {"insert": [{"id": "its-fs", "name": "rival"}]}]
    add_plugin(home, "headless", "rival", replacement)
    before = contents(home)

    printed = run("install", "--profile", "headless", expect=1)

    assert "In the profile headless, rival already replaces or turns off the provider fs-sandbox" in printed
    assert contents(home) == before


def test_a_patch_file_that_turns_a_provider_off_is_named(run, home):
    make_profile(home, "headless")
    patch = put(home / "profiles/headless/cordis.patch.yml", "- id: subprocess\r\n  disabled: true\r\n")

    assert f"{patch} already replaces" in run("install", "--profile", "headless", expect=1)


def test_a_broken_patch_file_is_named(run, home):
    make_profile(home, "headless")
    patch = put(home / "profiles/headless/cordis.patch.yml", "- id: [\n")
    before = contents(home)

    assert str(patch) in run("install", "--profile", "headless", expect=1)
    assert contents(home) == before
