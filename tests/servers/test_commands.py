"""`farhand server` and `farhand config`."""

import os
import subprocess
import sys

import pytest

from farhand.client.targets import Resolver
from farhand.errors import ConfigError, UnknownServerError
from farhand.servers import config
from farhand.workspace.place import Place
from tests.ssh.terminal import Terminal
from tests.support.cli import farhand
from tests.support.processes import free_port


def test_a_server_is_added_listed_changed_and_removed(run, client_key, monkeypatch):
    assert "farhand server add" in run("server", "list").out
    assert run("server", "list", "--json").json == []
    monkeypatch.chdir(client_key.parent)

    flags = ["--port", 2222, "--identity", client_key.name, "--tag", "prod", "--tag", "eu", "--trusted"]
    run("server", "add", "web", "deploy@web.example", *flags, "--description", "The shop")

    row = "web deploy@web.example:2222 prod, eu never checked, trusted The shop"
    assert run("server", "list").row("web") == row
    assert config.load().server("web").identity == str(client_key)

    moved = run("server", "edit", "web", "--host", "me@[::1]", "--clear", "tags", "--allow", "make test")
    [shown] = run("server", "list", "--json").json
    assert (shown["address"], shown["tags"], shown["state"]) == ("me@[::1]:2222", [], "unchecked")
    assert shown["read_only_allowlist"] == ["make test"]
    assert not shown["trusted"]
    assert "is not at this one" in moved.err

    run("server", "remove", "web")
    assert "No server is called 'web'" in run("server", "remove", "web", expect=1).err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["add", "--", "new", "-oProxyCommand=true"], "not a host name"),
        (["add", "--", "new", "me@-oProxyCommand=true"], "not a host name"),
        (["add", "--", "new", "-oProxyCommand=true@web.example"], "not a user name"),
        (["add", "new", "web$(true).example"], "not a host name"),
        (["add", "new", "web.example:22"], "port on its own"),
        (["add", "new", "ssh://me@web.example"], "without ssh://"),
        (["add", "new", "me:hunter2@web.example"], "typed at a prompt"),
        (["add", "new", "web.example", "--port", "0"], "from 1 to 65535"),
        (["add", "new", "web.example", "-o", "-L80"], "Name=value"),
        (["add", "new", "web.example", "--password"], "No password was given"),
        (["add", "my box", "web.example"], "cannot be an alias"),
        (["add", "..", "web.example"], "cannot be an alias"),
        (["add", "WEB", "web.example"], "already a server called 'web'"),
        (["edit", "web", "--user", "-l"], "not a user name"),
        (["edit", "web", "--host", "root@web.example", "--user", "op"], "names one user"),
        (["edit", "web"], "Say what to change"),
        (["edit", "web", "--clear", "host"], "cannot be cleared"),
        (["edit", "web", "--port", "22", "--clear", "port"], "both set and cleared"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(run, config_file, arguments, words):
    run("server", "add", "web", "web.example")
    before = config_file.read_text()

    said = run("server", *arguments, expect=1)

    assert words in said.err
    assert "hunter2" not in said.err
    assert config_file.read_text() == before


def test_info_checks_the_server_and_remembers(run, server):
    assert run("server", "info", "box", "--stored").row("Status") == "Status never checked"

    shown = run("server", "info", "box")
    assert shown.row("Host") == f"Host name {os.uname().nodename}"
    assert shown.row("Driver") == "Driver python"

    server.stop()
    assert "refused" in run("server", "info", "box", expect=1).err
    stored = run("server", "info", "box", "--stored", "--json").json
    assert (stored["state"], stored["facts"]["hostname"]) == ("unreachable", os.uname().nodename)
    assert "unreachable" in run("server", "list").row("box")


def test_a_workspace_never_follows_its_alias_to_another_machine_unnoticed(run, server):
    run("open", "box:/srv/home")
    file = Place("box", "/srv/home/notes.txt")

    assert "box:/srv/home" in run("server", "edit", "box", "--port", free_port()).out
    with pytest.raises(ConfigError, match="open it again"):
        Resolver(config.load()).place(file)

    assert "box:/srv/home" in run("server", "remove", "box").out
    with pytest.raises(UnknownServerError):
        Resolver(config.load()).place(file)

    assert "box:/srv/home" in run("server", "add", "box", "other.example").out
    with pytest.raises(ConfigError, match=r"is now other\.example"):
        Resolver(config.load()).place(file)

    run("server", "remove", "box")
    server.register()
    assert Resolver(config.load()).place(file).server.port == server.port


def test_nor_does_it_follow_an_edit_of_the_ssh_config(run, start_server, isolated, tmp_path):
    first, second = start_server(), start_server()
    second.put("/srv/home/notes.txt", "")
    ssh_config = isolated / "ssh_config"
    entry = f"{ssh_config.read_text()}Host lab\nHostName 127.0.0.1\nIdentityFile {first.key}\nPort "
    ssh_config.write_text(f"{entry}{first.port}\n")
    run("server", "add", "lab", "lab")
    run("open", "lab:/srv/home")

    ssh_config.write_text(f"{entry}{second.port}\n")
    assert (
        f":{second.port}. If that is intended" in run("cp", "lab:/srv/home/notes.txt", tmp_path, expect=1).err
    )

    run("open", "lab:/srv/home")
    run("cp", "lab:/srv/home/notes.txt", tmp_path)
    assert (tmp_path / "notes.txt").exists()


@pytest.mark.linux
def test_text_stays_text_on_a_terminal_and_no_color_is_honoured(run, monkeypatch):
    run("server", "add", "web", "web.example", "--description", "[red]:fire:\x1b]0;x\x07")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)

    with Terminal("server", "list") as listing, Terminal("doctor") as coloured:
        assert r"[red]:fire:\x1b]0;x\x07" in listing.finish()
        assert "\x1b[32m" in coloured.finish()
    monkeypatch.setenv("NO_COLOR", "1")
    with Terminal("doctor") as plain:
        assert "\x1b" not in plain.finish()
    assert "\x1b" not in run("server", "info", "web", "--stored").out


def test_any_name_is_printed_in_an_ascii_locale(run):
    run("server", "add", "café", "web.example")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "café" in farhand("server", "list", env=os.environ | ascii_only).stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("server info w", ["web"]),
        ("connect ", ["web", "db"]),
        ("doctor d", ["db"]),
        ("exec t", ["tag:prod"]),
        ("config get desk", ["desktop_enabled"]),
    ],
)
def test_the_shell_completes_names(run, monkeypatch, typed, offered):
    for alias in ("web", "db", "w$(true)"):
        run("server", "add", alias, "web.example", "--tag", "prod")
    monkeypatch.setenv("_FARHAND_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"farhand {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split(" "))))
    assert run().out.split() == offered


@pytest.mark.parametrize(("words", "unneeded"), [("--help", {"pydantic", "rich"}), ("server list", set())])
def test_a_quick_command_imports_nothing_heavy(run, words, unneeded):
    run("server", "add", "web", "web.example")
    command = [sys.executable, "-X", "importtime", "-m", "farhand", *words.split()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"asyncio", "keyring", "mcp", "tomlkit", "tree_sitter", "yaml", *unneeded}


def test_config_says_where_each_value_comes_from(run, monkeypatch):
    run("config", "set", "always_ask", "Yes")
    run("config", "set", "exec_timeout_ms", "5000")
    monkeypatch.setenv("FARHAND_EXEC_TIMEOUT_MS", "7000")
    monkeypatch.delenv("FARHAND_TAILSCALE_BIN")
    monkeypatch.setenv("DSH_TAILSCALE_BIN", "/opt/tailscale")

    shown = run("config")

    assert shown.row("always_ask") == "always_ask true config.toml"
    assert shown.row("enabled") == "enabled true default"
    assert shown.row("tailscale_bin") == "tailscale_bin /opt/tailscale DSH_TAILSCALE_BIN"
    overridden = {"name": "exec_timeout_ms", "value": 7000, "source": "FARHAND_EXEC_TIMEOUT_MS"}
    assert overridden in run("config", "--json").json
    assert "FARHAND_EXEC_TIMEOUT_MS overrides it" in run("config", "set", "exec_timeout_ms", "1").err
    monkeypatch.setenv("FARHAND_EXEC_TIMEOUT_MS", "soon")
    assert "FARHAND_EXEC_TIMEOUT_MS cannot be used" in run("config", expect=1).err


@pytest.mark.parametrize(
    ("name", "typed", "value", "default"),
    [
        ("read_only_allowlist", "make test, ls", ["make test", "ls"], []),
        ("blocked_processes", '["a,b"]', ["a,b"], []),
        ("classifier", "acme/org/small", {"provider": "acme", "model": "org/small"}, None),
        ("strict_host_key_checking", "yes", "yes", "accept-new"),
    ],
)
def test_a_setting_is_set_read_back_and_unset(run, name, typed, value, default):
    run("config", "set", name, typed)
    run("config", "set", name, run("config", "get", name).out.strip())
    assert run("config", "get", name, "--json").json == value
    run("config", "unset", name)
    assert run("config", "get", name, "--json").json == default


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("always-ask", "true", "Did you mean 'always_ask'?"),
        ("connect_timeout_ms", "-1", "greater than 0"),
        ("classifier", "acme", "PROVIDER/MODEL"),
        ("read_only_allowlist", "[ls", "starts like JSON"),
    ],
)
def test_a_bad_setting_is_refused(run, config_file, name, typed, words):
    assert words in run("config", "set", name, typed, expect=1).err
    assert not config_file.exists()


def test_a_path_is_stored_absolute_and_a_dangerous_value_is_warned_about(run, config_file, monkeypatch):
    monkeypatch.chdir(config_file.parent)
    run("config", "set", "ssh_config_path", "hosts")
    assert f'ssh_config_path = "{config_file.parent}/hosts"' in config_file.read_text()
    assert "pose as your servers" in run("config", "set", "strict_host_key_checking", "no").err


def test_a_broken_setting_can_be_found_and_repaired(run, config_file):
    config_file.write_text("exec_timeout_ms = 'long'\n")
    assert "line 1" in run("server", "list", expect=1).err
    assert run("config", "path").out == f"{config_file}\n"
    run("config", "unset", "exec_timeout_ms")
    assert run("config", "get", "exec_timeout_ms").out == "120000\n"
