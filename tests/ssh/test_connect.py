"""`farhand connect`, at a real terminal."""

import pytest

from farhand.servers import registry
from tests.ssh.terminal import Terminal
from tests.support import processes
from tests.support.cli import farhand
from tests.support.machine import register_hop

pytestmark = pytest.mark.usefixtures("end_masters")


@pytest.fixture(autouse=True)
def no_timeout(configure):
    configure(connect_timeout_ms=600_000)  # past the test's own limit, so waiting at a prompt would fail


def connect(prompt, answer):
    with Terminal("connect", "box") as terminal:
        terminal.answer(prompt, answer)
        return terminal.finish()


async def test_a_passphrase_is_typed_once(start_server, locked_key, failure_of, output_of):
    server = start_server().register(identity=locked_key)
    with Terminal("exec", "box", "true") as terminal:
        assert "run `ssh-add` or `farhand connect box`" in terminal.finish(expect=255)

    assert "Signed in to box" in connect("Enter passphrase", "open sesame")

    assert [await output_of(), await output_of()] == ["/srv/home"] * 2
    assert "Already signed in" in farhand("connect", "box").stdout
    assert "signed in by" in farhand("doctor", "box").stdout
    assert server.logins() == 1
    assert "Closed" in farhand("connect", "box", "--close").stdout
    processes.wait_until(lambda: not server.connections())
    assert (await failure_of()).kind == "key-rejected"


async def test_a_second_factor_is_typed_once(start_password_server, failure_of, output_of):
    start_password_server("492817", methods="publickey,password").register()
    error = await failure_of()
    assert (error.kind, error.fix) == ("second-factor", "farhand connect box")

    assert "492817" not in connect("password:", "492817")

    assert await output_of() == "/srv/home"


async def test_a_jump_host_is_answered_and_outlives_the_terminal(
    server, start_jump, start_password_server, output_of
):
    jump = start_jump(start_password_server, password="492817")
    registry.update(
        "box", host="inner", options=["HostName=127.0.0.1", f"ProxyJump=alice@127.0.0.1:{jump.port}"]
    )

    connect("password:", "492817")

    assert await output_of() == "/srv/home"


async def test_a_very_long_home_path(server, output_of, ssh_config, isolated, monkeypatch):
    home = isolated / ("long" * 40)
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("FARHAND_HOME", str(home / ".farhand"))
    ssh_config("ControlMaster auto", f"ControlPath {home}/%C")
    server.register()
    assert await output_of() == "/srv/home"

    farhand("connect", "box")

    assert await output_of() == "/srv/home"
    assert server.logins() == 2


async def test_a_person_can_accept_a_host_key_that_farhand_may_not(server, configure, output_of):
    configure(strict_host_key_checking="yes")
    assert "SHA256:" in connect("continue connecting", "yes")
    assert await output_of() == "/srv/home"


def test_without_a_terminal_it_fails_at_once(start_server, locked_key):
    start_server().register(identity=locked_key)
    assert "only at a terminal" in farhand("connect", "box", expect=1, start_new_session=True).stderr


def test_removing_the_last_alias_of_a_connection_ends_it(server):
    server.register("twin")
    register_hop("deployer", via="twin", as_user="deploy")
    farhand("connect", "box")

    registry.remove("deployer")
    registry.remove("box")
    assert "Already signed in" in farhand("connect", "twin").stdout

    farhand("server", "remove", "twin")
    processes.wait_until(lambda: not server.connections())


def test_only_an_edit_that_leads_elsewhere_ends_the_connection(server):
    farhand("connect", "box")

    registry.update("box", tags=["prod"], identity=None)
    assert "Already signed in" in farhand("connect", "box").stdout

    registry.update("box", user="another")
    processes.wait_until(lambda: not server.connections())


def test_a_server_is_removed_even_if_ssh_cannot_read_its_config(server, ssh_config):
    ssh_config("NoSuchOption yes")
    assert "Removed box" in farhand("server", "remove", "box").stdout
