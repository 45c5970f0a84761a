"""Passwords in a real Secret Service: GNOME Keyring, on a session bus of the test's own."""

import subprocess
from contextlib import closing

import keyring.backends.SecretService
import keyring.core
import pytest
import secretstorage

from farhand.servers import registry
from tests.support import processes
from tests.support.cli import farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD
from tests.support.signing_in import files_with

SECRET = " pâss 'wörd' $HOME hunter2"
_SESSION = """
printf login | gnome-keyring-daemon --unlock --components=secrets >/dev/null
echo "$DBUS_SESSION_BUS_ADDRESS"
exec cat
"""


@pytest.fixture
def collection(isolated, monkeypatch):
    """The unlocked login keyring. With no display, nobody can unlock it once it is locked."""
    processes.program("gnome-keyring-daemon")
    (runtime := isolated / "run").mkdir(mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
    command = [processes.program("dbus-run-session"), "--", "sh", "-ec", _SESSION]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.stdout.readline().strip())
        monkeypatch.delenv("PYTHON_KEYRING_BACKEND")  # a started `farhand` finds it by itself
        monkeypatch.setattr(keyring.core, "_keyring_backend", keyring.backends.SecretService.Keyring())
        try:
            with closing(secretstorage.dbus_init()) as bus:
                processes.wait_until(lambda: secretstorage.check_service_availability(bus))
                yield secretstorage.Collection(bus)
        finally:
            started = processes.with_variable("XDG_RUNTIME_DIR", str(runtime))
            processes.kill_all(processes.named("gnome-keyring-d", started))


def secrets_in(collection):
    return sorted(item.get_secret().decode() for item in collection.get_all_items())


def test_a_password_is_kept_there_replaced_and_removed(collection, start_password_server, isolated):
    start_password_server(SECRET).register()

    for password in ("an old one", SECRET):
        assert (
            "No keyring" not in farhand("server", "edit", "box", "--password", input=f"{password}\n").stderr
        )

    assert secrets_in(collection) == [SECRET]
    assert files_with("hunter2", isolated) == []
    assert farhand("exec", "box", "pwd").stdout == "/srv/home\n"
    farhand("server", "remove", "box")
    assert secrets_in(collection) == []


async def test_a_sudo_password_is_stored_there_from_the_page(collection, page, start_machine, isolated):
    start_machine(sudoers=WITH_PASSWORD)
    signing_in = page.ask("signin.start", alias="root@box")

    await page.answer("sudo", PASSWORD, store=True)
    await signing_in

    assert secrets_in(collection) == [PASSWORD]
    assert files_with("c0rrect", isolated / "farhand") == []
    assert farhand("exec", "root@box", "id -un").stdout == "root\n"


async def test_while_it_is_locked_nothing_is_sent_and_nothing_goes_to_the_file(
    collection, page, start_password_server, isolated
):
    server = start_password_server(SECRET)
    registry.add(server.described(), SECRET)
    collection.lock()

    assert "Unlock the keyring" in farhand("exec", "box", "pwd", expect=255).stderr
    assert "password for alice" not in server.log.read_text()
    refused = farhand("server", "edit", "box", "--password", input=f"{SECRET}\n", expect=1)
    assert "keyring is locked" in refused.stderr

    signing_in = page.ask("signin.start", alias="box")
    await page.answer("password", SECRET, store=True)
    await signing_in
    assert "keyring is locked" in (await page.ask("signin.look"))["not_stored"]
    await page.ask("signin.dismiss")
    assert (await page.ask("signin.look"))["not_stored"] is None
    assert files_with("hunter2", isolated) == []
