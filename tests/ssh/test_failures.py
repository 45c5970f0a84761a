"""Each way in which a login fails has its own message, with the fix."""

import shlex
import shutil
import socket
import subprocess

import pytest

from farhand.errors import InputError
from farhand.servers import registry
from farhand.servers.server import Server
from farhand.ssh.destination import Destination
from tests.support.processes import free_port, program
from tests.support.sshd import make_key


@pytest.fixture
def no_network(isolated, monkeypatch):
    """Give ssh a network of its own with nothing on it, and no socket of a local resolver."""
    (isolated / "bin").mkdir()
    sandbox = [program("bwrap"), "--dev-bind", "/", "/", "--unshare-net", "--tmpfs", "/run", program("ssh")]
    (isolated / "bin/ssh").write_text(f'#!/bin/sh\nexec {shlex.join(sandbox)} "$@"\n')
    (isolated / "bin/ssh").chmod(0o755)
    monkeypatch.setenv("PATH", str(isolated / "bin"))


async def test_no_client(failure_of, isolated, monkeypatch):
    monkeypatch.setenv("PATH", str(isolated))
    error = await failure_of(Server(alias="box", host="127.0.0.1", port=free_port()))
    assert error.kind == "no-client"
    assert "Install the OpenSSH client" in str(error)


@pytest.mark.linux
@pytest.mark.usefixtures("no_network")
async def test_unknown_name(failure_of):
    error = await failure_of(Server(alias="box", host="no-such-host.invalid"))
    assert error.kind == "unknown-name"
    assert "box (no-such-host.invalid): the name no-such-host.invalid is not known" in str(error)


async def test_refused(failure_of):
    error = await failure_of(Server(alias="box", host="127.0.0.1", port=free_port()))
    assert error.kind == "refused"
    assert "Check the port" in str(error)


async def test_timeout(failure_of, configure):
    configure(connect_timeout_ms=300)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        error = await failure_of(Server(alias="box", host="127.0.0.1", port=silent.getsockname()[1]))
    assert error.kind == "timeout"
    assert "connect_timeout_ms" in str(error)


async def test_a_rejected_key_gets_the_exact_line_that_installs_it(failure_of, start_server, isolated):
    key = make_key(isolated / "other key")
    server = start_server().register(identity=str(key))

    error = await failure_of()

    login = f"{server.user}@127.0.0.1"
    assert error.kind == "key-rejected"
    assert error.fix == f"ssh-copy-id -i '{key}' -p {server.port} -F {isolated}/ssh_config {login}"
    assert error.fix in str(error)
    (isolated / "home/.ssh").mkdir()
    dry_run = subprocess.run(error.fix.replace(" ", " -n ", 1), shell=True, capture_output=True, text=True)
    assert key.with_suffix(".pub").read_text().strip() in dry_run.stdout + dry_run.stderr


async def test_a_key_file_that_is_missing_or_open_to_all(failure_of, start_server, isolated):
    key = isolated / "copied"
    server = start_server().register(identity=str(key))
    assert f"its key file {key} cannot be read" in str(await failure_of())

    shutil.copy(server.key, key)
    key.chmod(0o644)
    assert (await failure_of()).fix == f"chmod 600 {key}"


@pytest.mark.parametrize(
    "complaint",
    [
        "'exec' is not recognized as an internal or external command,",
        "exec : The term 'exec' is not recognized as the name of a cmdlet",
        "'exec' n'est pas reconnu en tant que commande interne",
    ],
    ids=["cmd", "PowerShell", "cmd in French"],
)
async def test_a_windows_server(failure_of, start_server, complaint):
    start_server(options=[f"ForceCommand echo {shlex.quote(complaint)} >&2; exit 1"]).register()
    error = await failure_of()
    assert error.kind == "windows"
    assert "WSL" in str(error)


async def test_anything_else_is_quoted_as_text(failure_of, start_server):
    start_server(options=[r"ForceCommand printf 'Account \033[2Jexpired'"]).register()
    message = str(await failure_of())
    assert r"Account \x1b[2Jexpired" in message
    assert "gives you a shell" in message


async def test_a_tailscale_sign_in_address_reaches_the_user_at_once(
    failure_of, start_server, isolated, configure
):
    configure(connect_timeout_ms=600_000)  # past the test's own limit, so waiting would fail
    address = "https://login.tailscale.example/a/1a2b"
    banner = isolated / "banner"
    banner.write_text(f"# Tailscale SSH requires an additional check.\n# To authenticate, visit: {address}\n")
    start_server(options=[f"Banner {banner}", "ForceCommand cat >/dev/null"]).register()

    error = await failure_of()

    assert (error.kind, error.fix) == ("sign-in", address)
    assert address in str(error)


async def test_a_jump_host_that_is_down_is_named_as_the_cause(failure_of, server):
    registry.update("box", options=[f"ProxyJump=127.0.0.1:{free_port()}"])
    error = await failure_of()
    assert error.kind == "jump"
    assert "Connection refused" in str(error)


@pytest.mark.parametrize("fields", [{"host": "-V"}, {"host": "a b"}, {"user": "-V"}, {"user": "`true`"}])
def test_a_host_or_user_can_be_neither_an_option_nor_shell_syntax(fields):
    with pytest.raises(InputError):
        Destination(**{"name": "box", "host": "127.0.0.1", **fields})
