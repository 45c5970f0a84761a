"""The flags of `farhand install`, what it says afterwards, and files as people save them."""

import codecs
import json

import pytest

from farhand import __version__
from farhand.harness.install import bundle, status
from farhand.servers import config
from farhand.workspace.mirrors import Folder, Workspaces
from tests.install.homes import bundles, contents, live_in, make_profile, manifest_text, put

pytestmark = pytest.mark.usefixtures("without_boots")


def test_the_bundle_has_the_package_s_version():
    assert bundle.read_json(bundle.SOURCE / "package.json")["version"] == __version__


def test_enabled_changes_only_when_asked(run):
    assert "`--enable` turns them on" in run("install", "--keep-off")
    assert not config.load().settings.enabled

    run("install")
    assert not config.load().settings.enabled

    assert "are offered in the page" in run("install", "--enable")
    run("install")
    assert config.load().settings.enabled


@pytest.mark.parametrize("flags", [[], ["--keep-off"], ["--link"], ["--uninstall"]])
def test_a_dry_run_writes_nothing(run, isolated, source, flags):
    run("install", "--profile", "web")
    before = contents(isolated), contents(source)

    printed = run("install", "--dry-run", *flags)

    assert "would be" in printed
    assert "Nothing was written" in printed
    assert (contents(isolated), contents(source)) == before


def test_another_home_and_chosen_profiles(run, isolated, home):
    other = isolated / "home/other home é"
    make_profile(other, "mine")
    untouched = make_profile(other, "theirs")

    run("install", "--dsh-home", "~/other home é", "--profile", "mine", "--profile", "web")

    assert "dsh-farhand" in bundles(other, "mine")
    assert "dsh-farhand" in bundles(other, "web")
    assert untouched.read_text() == manifest_text()
    assert not (other / "profiles/headless").exists()
    assert not home.exists()


def test_the_default_home_is_dot_dsh(run, isolated, monkeypatch):
    monkeypatch.delenv("DSH_HOME")

    run("install")

    assert "dsh-farhand" in bundles(isolated / "home/.dsh", "web")


def test_colours_can_be_turned_off(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    assert "\x1b[" in run("install")
    assert "\x1b" not in run("install", "--no-color")


def test_a_name_stays_text_in_the_checklist(run, home):
    make_profile(home, "[bold]\x1b[2J")

    printed = run("install")

    assert "Profile [bold]" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keep-off", "--enable"], "contradict"),
        (["--uninstall", "--link"], "cannot be combined"),
        (["--dsh-home", ""], "needs a folder"),
        (["--profile", "../web"], "not a profile's name"),
        (["--profile", "wbe"], "There is no profile wbe"),
        (["--uninstall", "--profile", "wbe"], "There is no profile wbe"),
    ],
)
def test_bad_flags_change_nothing(run, isolated, flags, message):
    before = contents(isolated)

    assert message in run("install", *flags, expect=1)
    assert contents(isolated) == before


@pytest.mark.parametrize(
    ("changed", "advice"),
    [
        (None, "nothing to reload or restart"),
        ("client/main.js", "reload it in the browser"),
        ("client/new-screen.js", "reload it in the browser"),
        ("client/strings/common.json", "reload it in the browser"),
        ("client.js", "restart it"),
        ("host/plugin.js", "restart it"),
        ("../bridge.py", "restart it"),
    ],
)
def test_an_update_says_whether_to_reload_or_restart(run, source, changed, advice):
    run("install")
    if changed:
        put(source / changed, "changed")

    assert advice in run("install")


def test_an_update_drops_the_files_of_the_old_version(run, home):
    run("install")
    stale = put(home / "profiles/web/node_modules/dsh-farhand/host/gone.js", "")

    assert f"Profile web: plugin {__version__} updated" in run("install")
    assert not stale.exists()


def test_profiles_that_cannot_take_the_plugin_are_left_alone(run, home):
    make_profile(home, "desktop")
    make_profile(home, "bare", ["something-else"])

    printed = run("install")

    assert "Profile desktop: left alone" in printed
    assert "Profile bare: left alone" in printed
    assert bundles(home, "bare") == ["something-else"]
    assert status.profile_problems() == []
    assert "cannot take the plugin" in run("install", "--profile", "bare", expect=1)


def test_a_manifest_that_is_a_link_stays_one(run, home, tmp_path):
    kept = put(tmp_path / "dotfiles/package.json", manifest_text())
    link = home / "profiles/web/package.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(kept)

    run("install")

    assert link.is_symlink()
    assert "dsh-farhand" in kept.read_text()
    assert list(contents(kept.parent)) == ["package.json"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1 column 1"),
        (b'{\n"dsh": {},\n}', "line "),
        (b"[]", "no list at dsh.profile.bundles"),
        (b'{"dependencies": [], "dsh": {"profile": {"bundles": []}}}', '"dependencies" is not an object'),
        (codecs.BOM_UTF16_LE + manifest_text().encode("utf-16-le"), "Save it as UTF-8"),
    ],
)
def test_a_broken_manifest_is_named_and_kept(run, home, content, cause):
    live_in(home)
    broken = put(home / "profiles/web/package.json", content)
    before = contents(home)

    printed = run("install", expect=1)

    assert str(broken) in printed
    assert cause in printed
    assert contents(home) == before
    assert cause in "".join(status.profile_problems())


@pytest.mark.parametrize(
    ("file", "change", "problem"),
    [
        ("package.json", {"version": "0.0.1"}, "holds version 0.0.1 of the plugin"),
        ("launch.json", {"python": "/nowhere/python"}, "/nowhere/python, which is gone"),
        ("launch.json", {"python": None}, "does not record which Python"),
    ],
)
def test_a_stale_plugin_is_noticed_and_mended(run, home, file, change, problem):
    run("install")
    path = home / "profiles/web/node_modules/dsh-farhand" / file
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))

    [noticed] = status.profile_problems()
    assert problem in noticed
    assert "`farhand install --profile web`" in noticed

    run("install", "--profile", "web")
    assert status.profile_problems() == []


def test_uninstalling_keeps_the_state_and_names_the_workspaces(run, isolated, home):
    live_in(home)
    make_profile(home, "web")
    before = contents(home)
    run("install")
    run("server", "add", "box", "127.0.0.1")
    with Workspaces.editing() as workspaces:
        workspaces.folders = [
            Folder(alias="box", path="/srv/app", spelled="/srv/app", address="box", reached="box")
        ]
    state = contents(isolated / "farhand")

    one = run("install", "--uninstall", "--profile", "web")
    rest = run("install", "--uninstall")

    assert "ssh://box/srv/app will stop reaching its server in web\n" in one
    assert "ssh://box/srv/app will stop reaching its server\n" in rest
    assert f"Servers, jobs and settings are kept in {isolated / 'farhand'}" in rest
    assert contents(isolated / "farhand") == state
    assert contents(home) == before
    assert "not installed" in run("install", "--uninstall")


def test_uninstalling_a_link_keeps_what_it_leads_to(run, home, source):
    run("install", "--link")
    before = contents(source)

    run("install", "--uninstall")

    assert contents(source) == before
    assert not (home / "profiles/web/node_modules").exists()


def test_uninstalling_needs_no_ssh_no_harness_and_no_sound_state(run, isolated, home, monkeypatch):
    run("install")
    put(isolated / "farhand/workspaces.json", "{")
    monkeypatch.setenv("PATH", "")

    assert "Every remote workspace will stop" in run("install", "--uninstall")
    assert "dsh-farhand" not in bundles(home, "web")


def test_uninstalling_from_nowhere_makes_no_home(run, home):
    assert "not installed" in run("install", "--uninstall")
    assert not home.exists()
