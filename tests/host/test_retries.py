"""When a watcher or a poller may log in again."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from farhand.errors import ConnectError, FailureKind
from farhand.host import retries
from farhand.host.fleet import Fleet
from farhand.host.shell import pool
from farhand.servers import config, registry
from tests.jobs.watching import rejections
from tests.support.cli import farhand
from tests.support.machine import register_hop
from tests.support.relay import Relay


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.fixture
def keys(server):
    return server.folder / "account/.ssh/authorized_keys"


@pytest.fixture
async def rejected(fleet, keys, clock):
    """`fleet` had its key rejected long ago. The server would take it now."""
    accepted = keys.read_text()
    keys.write_text("")
    await fail(fleet)
    keys.write_text(accepted)
    clock.now = 1e9


async def fail(fleet, alias="box"):
    with pytest.raises(ConnectError):
        await fleet.host(alias)


def may_retry(fleet, alias="box"):
    try:
        fleet.check_may_retry(config.load().server(alias))
    except ConnectError:
        return False
    return True


def test_the_pause_depends_on_what_failed():
    def pauses(kind, message=""):
        return [retries.pause_while_polling(ConnectError(message, kind), count) for count in (0, 1, 2, 9999)]

    assert pauses(FailureKind.REFUSED) == pauses(FailureKind.JUMP, "ssh: connect to host j") == [2] * 4
    assert pauses(FailureKind.OTHER) == pauses(FailureKind.TAILSCALE) == [3, 6, 12, 600]
    assert pauses(FailureKind.KEY_REJECTED) == pauses(FailureKind.JUMP, "Permission denied") == [None] * 4


async def test_calls_that_fail_meanwhile_do_not_put_off_the_next_try(start_server, fleet, clock):
    server = start_server()
    with closing(Relay(server.port)) as link:
        server.register(port=link.port)
        link.go_down()
        for _ in range(5):
            await fail(fleet)
    assert not may_retry(fleet)
    clock.now = retries.SOON_SECONDS
    assert may_retry(fleet)


@pytest.mark.usefixtures("rejected")
@pytest.mark.parametrize(
    "change",
    [
        lambda: registry.update("box", options=["IdentitiesOnly=yes"]),
        lambda: registry.update("box", password="secret"),
        lambda: farhand("exec", "box", "true"),
    ],
    ids=["an edit", "a new password", "a login by another process"],
)
async def test_a_rejected_login_waits_for_a_change(fleet, change):
    assert not may_retry(fleet)
    change()
    assert may_retry(fleet)


@pytest.mark.usefixtures("rejected")
async def test_a_call_tries_at_once_and_its_login_serves_hops_too(fleet):
    register_hop("inner", via="box", enter="env")
    assert not may_retry(fleet, "inner")
    await fleet.host("box")
    assert may_retry(fleet)
    assert may_retry(fleet, "inner")


async def test_a_hop_does_not_keep_the_failure_of_its_parent(fleet, keys):
    register_hop("inner", via="box", enter="env")
    accepted = keys.read_text()
    keys.write_text("")
    await fail(fleet, "inner")
    assert not may_retry(fleet)
    keys.write_text(accepted)
    await fleet.host("box")
    assert may_retry(fleet, "inner")


async def test_logins_by_others_are_not_heeded_twice_in_vain(server, fleet, isolated):
    server.register("keyless", identity=str(isolated / "no-such-key"))
    for is_heeded in (True, False):
        await fail(fleet, "keyless")
        async with Fleet() as other:
            await other.host("box")
        assert may_retry(fleet, "keyless") == is_heeded


async def test_a_refresh_that_was_rejected_does_not_stop_polls_on_the_old_login(fleet, keys):
    await fleet.host("box")
    keys.write_text("")
    with pytest.raises(ConnectError):
        await fleet.refresh(config.load().server("box"))
    assert may_retry(fleet)


async def test_a_busy_shell_driver_does_not_repeat_a_rejected_login(server, client, fleet, keys, monkeypatch):
    monkeypatch.setattr(pool, "_RETRY_SECONDS", 0)
    registry.update("box", driver="shell")
    async with client.open_process("box", "echo busy; sleep 300") as process:
        await anext(aiter(process))
        host, accepted = await fleet.host("box"), keys.read_text()
        keys.write_text("")
        for _ in range(3):
            with pytest.raises(ConnectError, match="accepted no key"):
                await host.look(["/"])
        keys.write_text(accepted)
        farhand("exec", "box", "true")

        assert (await host.look(["/"]))[0].stat
        assert rejections(server) == 1
