import ctypes
import os

import pytest

from farhand.errors import ConnectError
from farhand.host.capture import capture
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command
from farhand.servers import sudo_passwords
from tests.support import processes
from tests.support.processes import named
from tests.support.signing_in import Page, locked_copy


@pytest.fixture
def output_of():
    """Log in afresh and run a command."""

    async def output_of(script="pwd", server="box"):
        async with Fleet() as fleet:
            done = await capture(await fleet.host(server), Command(script), timeout_ms=60_000, max_bytes=9999)
        return done.stdout.text.strip()

    return output_of


@pytest.fixture
def failure_of(output_of):
    """The error of a login that must fail."""

    async def failure_of(server="box"):
        with pytest.raises(ConnectError) as raised:
            await output_of(server=server)
        return raised.value

    return failure_of


@pytest.fixture
def ssh_config(isolated):
    """Add lines to the user's ssh config."""

    def add(*lines):
        with (isolated / "ssh_config").open("a") as file:
            print(*lines, sep="\n", file=file)

    return add


@pytest.fixture
def start_jump(start_server):
    """A jump host whose key the user knows, as after a first `ssh` to it."""

    def start(start=start_server, **options):
        jump = start(**options)
        with (jump.folder.parent / "known_hosts").open("a") as file:
            file.write(f"[127.0.0.1]:{jump.port} {jump.host_key.with_suffix('.pub').read_text()}")
        return jump

    return start


@pytest.fixture
def start_password_server(start_server):
    """OpenSSH with an account, `alice`, that exists only in that server's own password file."""
    crypt = ctypes.CDLL("libcrypt.so.1").crypt
    crypt.restype = ctypes.c_char_p

    def start(password, methods="password"):
        server = start_server(options=["PasswordAuthentication yes", f"AuthenticationMethods {methods}"])
        hashed = crypt(password.encode(), b"$6$salt$").decode()
        with (server.folder / "passwd").open("a") as file:
            file.write(f"alice:{hashed}:{os.getuid()}:{os.getgid()}::{server.folder}/account:/bin/sh\n")
        server.user = "alice"
        return server

    return start


@pytest.fixture
def end_masters(isolated):
    """End the ssh processes that a test left in the background."""
    yield
    ours = processes.with_variable("DSH_HOME", str(isolated / "dsh"))
    masters = named("ssh", ours)
    for process in masters:
        process.terminate()  # so that it removes its socket
    processes.wait_until(lambda: not any(map(processes.is_running, masters)))


@pytest.fixture
def locked_key(client_key, isolated):
    return locked_copy(client_key, isolated / "locked")


@pytest.fixture
async def page(client, end_masters, monkeypatch):
    """The web page is open."""
    monkeypatch.setattr(sudo_passwords, "_held", {})
    page = Page(client)
    await page.ask("signin.look")
    return page
