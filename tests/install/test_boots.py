"""`farhand install` and `farhand web` from end to end, with the real harness."""

import codecs
import json
import shutil
import signal
import subprocess
import urllib.request
from contextlib import contextmanager

import pytest

from farhand import __version__
from farhand.harness.install.profiles import Profile
from farhand.harness.install.shadow import shadows
from tests.install.homes import add_plugin, bundles, contents, live_in, make_profile, put
from tests.support import processes
from tests.support.cli import FARHAND, farhand
from tests.support.harness import Harness
from tests.support.model import use

_ONE = ("install", "--profile", "headless")


@contextmanager
def started(*arguments, until, **options):
    """Yields the running command and what it printed, once a line of that holds `until`."""
    with subprocess.Popen(
        [*FARHAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as process:
        try:
            printed = ""
            while until not in printed:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield process, printed
        finally:
            if process.poll() is None:
                processes.end_tree(process)


def booting(temporary):
    """The harnesses that an installer has started, and their children."""
    scratches = temporary.glob("farhand-install-*")
    return [each for scratch in scratches for each in processes.with_variable("TMPDIR", str(scratch))]


def test_a_lived_in_home_gains_the_plugin_and_nothing_else(home, temporary):
    live_in(home)
    manifest = home / "profiles/headless/package.json"
    saved = manifest.read_bytes().replace(b"\n", b"\r\n")
    manifest.write_bytes(codecs.BOM_UTF8 + saved)
    before = contents(home)

    printed = farhand(*_ONE).stdout

    assert "Booted headless: the providers and" in printed
    assert "loses its byte order mark" in printed
    assert manifest.read_bytes().count(b"\n") == manifest.read_bytes().count(b"\r\n")
    changed = {name for name, _ in before.items() ^ contents(home).items()}
    assert {name for name in changed if "dsh-farhand" not in name} == {"profiles/headless/package.json"}
    assert contents(temporary) == {}

    farhand("install", "--uninstall")
    assert contents(home) == {**before, "profiles/headless/package.json": (0o100640, saved)}


def test_running_it_again_changes_only_a_profile_made_since(installed_profiles, home, monkeypatch):
    shutil.copytree(installed_profiles, home)
    monkeypatch.setenv("FARHAND_HOME", str(installed_profiles.with_name("farhand")))  # which they record
    before = contents(home)
    make_profile(home, "later")
    assert "The harness profile later lacks the Farhand plugin" in farhand("doctor", expect=1).stdout

    printed = farhand("install", "--profile", "headless", "--profile", "later").stdout

    assert f"Profile headless: plugin {__version__} is up to date" in printed
    assert "Booted later" in printed
    assert {name: each for name, each in contents(home).items() if "later" not in name} == before
    assert "lacks the Farhand plugin" not in farhand("doctor", expect=None).stdout


def test_a_linked_plugin_boots(run, home, source):
    printed = run(*_ONE, "--link")

    assert "Booted headless" in printed
    assert (home / "profiles/headless/node_modules/dsh-farhand").resolve() == source


def test_a_plugin_that_does_not_load_is_taken_out_again(run, isolated, home, source):
    live_in(home)
    put(source / "host/filesystem.js", "throw new Error('a bad release');")
    before = contents(isolated)

    printed = run(*_ONE, "--keep-off", expect=1)

    assert "a bad release" in printed
    assert printed.endswith("Everything is as it was before.\n")
    assert contents(isolated) == before


def test_a_plugin_with_a_tool_of_the_same_name_is_found_at_the_boot(run, home):
    code = """
        export const inject = ["tools"];
        export const apply = (ctx) => void ctx.tools.register({
          name: "ssh_exec", description: "Theirs.", execute: async () => "",
          parameters: { type: "object", properties: {}, additionalProperties: false },
          output: { schema: { type: "string" }, render: () => [] },
        });
    """
    add_plugin(home, "headless", "rival", [{"insert": [{"id": "rival", "name": "rival"}]}], code)
    before = contents(home)

    assert "Another plugin already has a tool called ssh_exec" in run(*_ONE, expect=1)
    assert contents(home) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_during_the_boot_leaves_nothing(home, temporary, number):
    live_in(home)
    before = contents(home)
    with started(*_ONE, until=f"{__version__} installed") as (installing, _):
        harnesses = processes.wait_until(lambda: booting(temporary))
        assert "dsh-farhand" in bundles(home, "headless")

        installing.send_signal(number)

        assert "Interrupted. Everything is as it was before." in installing.stdout.read()
        assert installing.wait() == 130
    assert contents(home) == before
    assert contents(temporary) == {}
    assert not any(map(processes.is_running, harnesses))


def test_web_repairs_a_killed_install_and_opens_the_page(isolated, home, temporary, request):
    with started("install", "--profile", "web", until=f"{__version__} installed") as (installing, _):
        processes.end_tree(installing)
    assert (home / ".farhand-install.lock").exists()
    harness = Harness(isolated)
    request.addfinalizer(harness.close)
    patch = put(isolated / "patch.yml", json.dumps(harness.patches))
    opened = isolated / "opened"
    browser = put(isolated / "browser", f'#!/bin/sh\necho "$1 $DEEPSEEK_API_KEY" > {opened}\n')
    browser.chmod(0o755)
    arguments = ("web", "--patch", patch, "--port", "0")
    environment = {**harness.environment(), "BROWSER": str(browser)}

    with started(*arguments, until="token=", env=environment) as (_, printed):
        [url] = processes.wait_until(lambda: opened.exists() and opened.read_text().split())
        with urllib.request.build_opener(urllib.request.HTTPCookieProcessor).open(url) as page:
            assert "dsh-farhand" in page.read().decode()

    assert "Booted web" in printed
    assert not (home / ".farhand-install.lock").exists()
    assert "dsh-farhand" in bundles(home, "web")


def test_web_goes_straight_to_the_harness_when_the_plugin_is_current(
    installed_profiles, tmp_path, monkeypatch
):
    put(tmp_path / "bin/dsh", '#!/bin/sh\necho "$DSH_HOME" "$@"\nexit 7\n').chmod(0o755)
    monkeypatch.setenv("DSH_HOME", str(installed_profiles))
    monkeypatch.setenv("FARHAND_HOME", str(installed_profiles.with_name("farhand")))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    printed = farhand("web", "--port", "8", expect=7).stdout

    assert printed == f"{installed_profiles} --profile web --port 8\n"


def test_a_bundle_of_another_version_says_so_and_local_work_goes_on(harness, home, tmp_path):
    package = home / "profiles/headless/node_modules/dsh-farhand/package.json"
    package.write_text(json.dumps({**json.loads(package.read_text()), "version": "0.0.1"}))
    put(tmp_path / "notes.txt", "local notes")

    remote, local = harness.run(
        tmp_path, use("read", file_path="ssh://box/srv/x"), use("read", file_path="notes.txt")
    )

    assert f"plugin is version 0.0.1 but its Python side is {__version__}" in remote.text
    assert "Run `farhand install`" in remote.text
    assert "local notes" in local.text


def test_an_interrupt_while_the_harness_starts_still_ends_it(home, monkeypatch):
    started, start = [], subprocess.Popen

    def start_and_interrupt(*words, **options):
        started.append(start(*words, **options))
        signal.raise_signal(signal.SIGINT)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt), shadows([Profile(home, "headless")]) as [shadow]:
        shadow.start("--profile=headless", "--dump-default-config")

    assert started[0].returncode == -signal.SIGKILL
