"""`dsh plugin add GIT_URL`, with the real harness, pnpm, uv and pip."""

import json
import os
import re
import shutil
import socket
import sys
import tomllib
from pathlib import Path

import pytest

from farhand import __version__
from farhand.harness import publishing
from farhand.harness.install import bundle, status
from farhand.harness.install.profiles import Profile
from tests.install.added import UV
from tests.install.homes import bundles, commit, contents, make_profile, put
from tests.install.main_job import do_the_main_job
from tests.support import processes
from tests.support.cli import FARHAND, farhand
from tests.support.model import bash, use

pytestmark = pytest.mark.timeout(600)

ROOT = Path(__file__).parents[2]
PYTHON = os.path.realpath(sys.executable)


def test_the_repository_s_manifest_says_what_the_bundle_s_does():
    """The harness reads the peers and the page's half from the manifest nearest to the code, the bundle's.

    In the repository's, npm would fetch those peers, and every script in the checkout would claim that page.
    """
    written = (bundle.SOURCE / "package.json").read_text()
    expected = json.loads(re.sub(r'": "\./(?!package\.json)', '": "./src/farhand/harness/bundle/', written))
    del expected["peerDependencies"], expected["dsh"]["client"], expected["exports"]["./client"]
    found = bundle.read_json(ROOT / "package.json")
    del found["files"], found["devDependencies"]

    assert found == expected


def test_only_one_row_can_claim_the_page():
    """A row that is named by a path does too, and the web harness refuses to start if it sees two."""
    names = re.findall(r"name: (\S+)", (bundle.SOURCE / "cordis.patch.yml").read_text())
    exports = bundle.read_json(bundle.SOURCE / "package.json")["exports"]
    ours = {name.replace(".", "dsh-farhand", 1) for name in exports}

    assert [name for name in names if name not in ours and "@deepseek-ai/" not in name] == []


def test_the_tools_offered_during_the_set_up_are_python_s():
    written = publishing.DEFAULT_LISTING.read_text()

    assert written == publishing.default_listing(), "run `python -m farhand.harness.publishing`"


def test_the_plugin_looks_for_the_python_that_the_package_needs():
    [minor] = re.findall(r"OLDEST_MINOR = (\d+)", (bundle.SOURCE / "host/interpreters.js").read_text())

    assert (
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"] == f">=3.{minor}"
    )


def offered(harness, request=0):
    return {tool["name"] for tool in harness.model.requests[request]["tools"]}


def setting_up(harness):
    def is_the_script(process):
        return process.cmdline()[1:2] == ["-I"] and process.cmdline()[2].endswith("environment.py")

    return processes.those(harness.processes(), is_the_script)


def works_locally_and_ends_meanwhile(harness, added, folder):
    put(folder / "notes.txt", "local notes")

    with added.held_up():
        wider = bash("cat notes.txt", sandbox_permissions="danger-full-access", justification="To read.")
        read, ran = harness.run(folder, use("read", file_path="notes.txt"), wider, answers=["allowed-once"])
        processes.wait_until(lambda: setting_up(harness))
        processes.kill_all(harness.processes())

    assert "local notes" in read.text
    assert ran.text == "local notes"
    assert len(harness.questions) == 1
    assert {"remote_exec", "remote_job", "ssh_exec"} <= offered(harness)
    assert "farhand: setting up its Python side" in harness.finished.stderr
    assert "farhand:" not in harness.finished.stdout


def a_remote_call_waits_while_two_harnesses_set_up_once(harness, added, folder):
    with added.held_up() as let_go:
        harness.run(folder)

        def once_both_wait(_):
            processes.wait_until(lambda: len(setting_up(harness)) == 2)
            let_go()
            return use("remote_exec", server="box", command="pwd")

        [ran] = harness.run(folder, once_both_wait)

    assert "/srv/home" in ran.text
    assert len([call for call in added.calls if call.startswith("pip install")]) == 1
    assert "farhand: waiting for a set-up that is already under way" in harness.finished.stderr
    assert f"farhand: ready. Its command line is {added.environment}/bin/farhand" in harness.finished.stderr
    processes.wait_until(lambda: not setting_up(harness))


def farhand_install_leaves_it(added, home):
    manifest = (added.profile / "package.json").read_bytes()
    stamps = {path: path.stat().st_ino for path in (added.plugin, *added.environment.glob("ready-*"))}

    assert status.profile_problems() == []
    assert status.is_current(Profile(home, "headless"))
    assert (
        f"keeps plugin {__version__} from `dsh plugin add`"
        in farhand("install", "--profile", "headless").stdout
    )
    assert (added.profile / "package.json").read_bytes() == manifest
    assert {path: path.stat().st_ino for path in stamps} == stamps


def an_update_brings_its_own_python_side(harness, added, repository, folder):
    stale = put(added.environment / "stale", "")
    tool = repository / "src/farhand/tools/tool.py"
    tool.write_text(tool.read_text().replace("Bad arguments for", "Updated arguments for"))
    commit(repository)

    farhand("config", "set", "desktop_enabled", "true")

    added.dsh_plugin("update", "dsh-farhand")
    [refused] = harness.run(folder, use("remote_exec", server="box", command="pwd", timeout_ms=-1))

    assert "Updated arguments for remote_exec" in refused.text
    assert not stale.exists()
    assert "computer_window" in offered(harness, -1) - offered(harness)
    assert re.findall(r"\((\d) of 3\)", harness.finished.stderr) == ["1", "2", "3"]


def removing_it_leaves_only_the_person_s_state(added, isolated):
    state = contents(isolated / "farhand")

    added.dsh_plugin("remove", "dsh-farhand")

    assert not added.plugin.exists()
    assert "dsh-farhand" not in (added.profile / "package.json").read_text()
    assert list(isolated.rglob("pyvenv.cfg")) == []
    assert contents(isolated / "farhand") == state


@pytest.mark.harness
def test_with_uv_from_adding_to_removing(add, bare_harness, server, repository, isolated, home, tmp_path):
    harness, folder = bare_harness, tmp_path
    repository = shutil.copytree(repository, tmp_path / "repository")
    put(isolated / ".gitignore", "*\n")  # as in a home that is a repository of dotfiles
    added = add("headless", repository)
    added.provide("uv", UV)
    (added.programs / "python3").symlink_to(PYTHON)

    works_locally_and_ends_meanwhile(harness, added, folder)
    a_remote_call_waits_while_two_harnesses_set_up_once(harness, added, folder)
    do_the_main_job(harness, server, added.environment / "bin/farhand")
    assert "farhand:" not in harness.finished.stderr
    farhand_install_leaves_it(added, home)
    an_update_brings_its_own_python_side(harness, added, repository, folder)
    removing_it_leaves_only_the_person_s_state(added, isolated)


def says_what_is_missing(harness, added, folder):
    added.provide("python3", processes.TOOLS / "python38/bin/python3")

    remote, local = harness.run(folder, use("remote_exec", server="box", command="pwd"), bash("echo local"))

    assert remote.is_error
    for told in (remote.text, harness.finished.stderr):
        assert "Install uv, or Python 3.11 or newer. The harness's PATH has neither (python3 is 3.8" in told
    assert local.text == "local\n"


def is_killed_half_way(harness, added, folder, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as index, monkeypatch.context() as patch:
        patch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{index.getsockname()[1]}/")
        harness.run(folder)
        with index.accept()[0]:
            running = harness.processes()
            processes.kill_all(running)
            processes.wait_until(lambda: not any(map(processes.is_running, running)))

    assert (added.environment / "bin/python").exists()


@pytest.mark.harness
def test_with_python_alone_over_a_copy_from_farhand_install(
    add, bare_harness, server, installed_profiles, home, tmp_path, monkeypatch
):
    shutil.copytree(installed_profiles, home)
    added = add("headless")
    assert bundles(home, "headless").count("dsh-farhand") == 1

    says_what_is_missing(bare_harness, added, tmp_path)
    added.provide("python", PYTHON)
    is_killed_half_way(bare_harness, added, tmp_path, monkeypatch)
    do_the_main_job(bare_harness, server, *FARHAND)


@pytest.fixture
def fetched(home, without_boots):
    """The profile `web`, as far as `farhand install` looks at one that `dsh plugin add` has changed."""
    manifest = make_profile(home, "web")
    manifest.write_text(manifest.read_text().replace("{}", '{"dsh-farhand": "git+ssh://host/farhand"}'))
    put(manifest.parent / "node_modules/dsh-farhand/pyproject.toml", "")
    put(manifest.parent / "node_modules/dsh-farhand/package.json", '{"version": "9.0.0"}')
    return Profile(home, "web")


def test_farhand_install_enables_an_added_plugin_again_and_does_the_other_profiles(run, fetched, home):
    before = contents(fetched.plugin)

    printed = run("install")

    assert "Profile web: plugin enabled again" in printed
    assert "dsh-farhand" in bundles(home, "web")
    assert "git+ssh://host/farhand" in fetched.read_manifest()
    assert contents(fetched.plugin) == before
    assert (Profile(home, "headless").plugin / "launch.json").exists()
    assert status.profile_problems() == []


def test_farhand_install_replaces_an_added_plugin_whose_files_are_gone(run, fetched):
    shutil.rmtree(fetched.plugin)

    assert f"Profile web: plugin {__version__} installed" in run("install")
    assert not fetched.is_added


def test_a_link_replaces_an_added_plugin(run, fetched):
    run("install", "--link")

    assert fetched.is_linked
    assert "git+ssh" not in fetched.read_manifest()


def test_farhand_install_uninstalls_an_added_plugin(run, fetched):
    run("install", "--uninstall")

    assert not fetched.plugin.exists()
    assert "dsh-farhand" not in fetched.read_manifest()
