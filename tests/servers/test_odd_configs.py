"""Names and ssh configs that ssh takes, but that need care."""

import pytest

from farhand.servers import config
from tests.support.cli import farhand


def test_a_user_may_hold_a_colon_if_it_is_given_on_its_own(run, start_server):
    server = start_server()
    assert "--user" in run("server", "add", "box", "alice:web1@127.0.0.1", expect=1).err

    run("server", "add", "box", "127.0.0.1", "--port", server.port)
    run("server", "edit", "box", "--user", "alice:web1")

    assert "accepted no key" in run("server", "info", "box", expect=1).err
    assert "nvalid user alice" in server.log.read_text()


def test_a_host_of_the_ssh_config_may_hold_a_colon(run, start_server, ssh_config):
    server = start_server()
    usual = ssh_config.read_text()
    ssh_config.write_text(
        f"{usual}Host box:2222\nHostName 127.0.0.1\nPort {server.port}\nIdentityFile {server.key}"
    )

    run("doctor", "box:2222")
    run("server", "import", "--only", "box:2222")
    run("server", "add", "other", "box:2222")

    assert farhand("exec", "box-2222", "pwd").stdout == "/srv/home\n"
    assert "port on its own" in run("server", "edit", "other", "--host", "box:22", expect=1).err
    ssh_config.write_text(usual)
    assert "port on its own" in run("server", "info", "other", expect=1).err


def test_a_remote_command_is_not_dropped_in_silence(run, server, ssh_config, tmp_path):
    command = "RemoteCommand docker exec -it app date +%%s\n"
    (tmp_path / "theirs").write_text(f"Host copied\nHostName copied.example\n{command}")
    warning = "RemoteCommand `docker exec -it app date +%s`, which Farhand does not run"
    assert warning in run("server", "import", tmp_path / "theirs", "--all").err
    assert not run("server", "add", "plain", "plain.example").err

    ssh_config.write_text(ssh_config.read_text() + command)

    assert warning in run("server", "add", "web", "web.example").err
    assert warning in run("doctor", "box").out


def test_a_public_key_as_the_key_is_pointed_out(run, client_key):
    assert (
        "is a public key" in run("server", "add", "web", "web.example", "--identity", f"{client_key}.pub").err
    )


@pytest.mark.parametrize("first_line", ["", "# mine\r"])
@pytest.mark.parametrize("where", ["ours", "theirs", "included"])
def test_lone_carriage_returns_are_named_and_nothing_is_imported(
    run, ssh_config, tmp_path, where, first_line
):
    file = ssh_config if where == "ours" else tmp_path / "hosts"
    file.write_bytes(f"{first_line}Host web\r  HostName web.example\r  User deploy\r".encode())
    if where == "included":
        ssh_config.write_text(f"Include {file}\n")

    said = run("server", "import", *[file] * (where == "theirs"), "--all", expect=1)

    assert f"{file}, whose lines end in a lone carriage return" in said.out
    assert not config.load().servers
    assert where == "theirs" or "carriage return" in run("doctor", expect=1).out


def test_doctor_fails_an_ssh_that_is_too_old(run, tmp_path, monkeypatch):
    (tmp_path / "ssh").write_text("#!/bin/sh\necho OpenSSH_7.4p1, OpenSSL 1.0.2k-fips >&2\n")
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs 7.6 or newer" in run("doctor", expect=1).row("failed")
