"""Each way in which a login fails has its own message, with the fix."""

import re
import shlex
import shutil
import socket
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.errors import InputError
from farhand.servers import registry
from farhand.servers.server import Server
from farhand.ssh import failures, stderr
from farhand.ssh.destination import Destination
from farhand.text import visible
from tests.support.processes import free_port, program
from tests.support.relay import Relay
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


async def test_a_port_that_accepts_and_closes(failure_of):
    with closing(Relay(free_port())) as link:
        link.go_down()
        error = await failure_of(Server(alias="box", host="127.0.0.1", port=link.port))
    assert error.kind == "refused"
    assert "closed before any login" in str(error)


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


@pytest.mark.parametrize("name", ["key.pub", "key.ppk", "key"])
async def test_a_key_file_that_holds_no_private_key(failure_of, start_server, isolated, name):
    key = isolated / name
    shutil.copy(start_server().register(identity=str(key)).key.with_suffix(".pub"), key)
    key.chmod(0o644 if key.suffix else 0o600)

    error = await failure_of()

    assert error.kind == "key-unusable"
    assert "public" in str(error)
    assert error.fix.endswith(f"--identity {isolated}/key" if name == "key.pub" else "--identity FILE")


@pytest.mark.parametrize("driver", ["auto", "shell"])
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("exec cat >/dev/null", "not ready in time"),
        ("echo Connection refused >&2; exec sleep 600", 'printed was "Connection refused"'),
        ("echo open terminal failed >&2; exit 1", 'printed was "open terminal failed"'),
    ],
)
async def test_a_login_script_that_takes_over_is_named(
    failure_of, start_server, configure, driver, script, said
):
    configure(connect_timeout_ms=3000)
    start_server(options=[f"ForceCommand exec 3>&1; {script}"]).register(driver=driver)

    error = await failure_of()

    assert error.kind == "login-script"
    assert said in str(error)
    assert "~/.bashrc" in str(error)
    assert not re.search("firewall|userauth", str(error))


def test_what_a_good_login_prints_too_is_never_the_reason():
    """The second to fourth lines are OpenSSH 10's."""
    said = (
        "Account expired\n"
        "** WARNING: connection is not using a post-quantum key exchange algorithm.\r\n"
        '** This session may be vulnerable to "store now, decrypt later" attacks.\r\n'
        "** The server may need to be upgraded. See https://openssh.com/pq.html\r\n"
        "Warning: Permanently added 'box' (ED25519) to the list of known hosts.\r\n"
    )
    assert stderr.last_words(said) == "Account expired"


async def test_a_proxy_that_waits_for_a_sign_in_gives_its_address(failure_of, configure, caplog):
    configure(connect_timeout_ms=4000)
    address = f"https://team.example/cli?token={'a' * 600}"
    says = f"Update at https://get.example\\nIf no browser opened, visit:\\n\\n{address}\\n\\n1\\n2\\n3\\n"
    proxy = f"""ProxyCommand=sh -c 'printf "{says}" >&2; exec sleep 600'"""

    error = await failure_of(Server(alias="box", host="127.0.0.1", options=[proxy]))

    assert (error.kind, error.fix) == ("sign-in", address)
    assert "firewall" not in str(error)
    assert address in caplog.text


@pytest.mark.parametrize(
    ("platform", "transport", "said", "advice"),
    [
        ("darwin", "ssh", "ssh: connect to host box port 22: No route to host", "Local Network"),
        ("linux", "ssh", "ssh: connect to host box port 22: No route to host", "it. Check your network"),
        ("linux", "ssh", "command-line: line 0: Bad configuration option: remotecommand", "OpenSSH 7.6"),
        ("darwin", "tailscale", "The 'tailscale ssh' subcommand is not available on macOS", "--no-tailscale"),
    ],
)
def test_clients_that_we_lack(monkeypatch, platform, transport, said, advice):
    monkeypatch.setattr(failures, "sys", SimpleNamespace(platform=platform))
    assert advice in str(failures.explain(Destination("box", "box", transport=transport), said))


@given(
    st.lists(st.text() | st.sampled_from(["sign in", "https://a.example/", "\n", "\x1b[2J", "timed out"])),
    st.booleans(),
)
def test_whatever_is_printed_gives_an_error_that_is_only_text(pieces, authenticated):
    error = failures.explain(
        Destination("box", "box"), "".join(pieces), proxied=True, authenticated=authenticated
    )
    assert visible(str(error), keep="\n") == str(error)
