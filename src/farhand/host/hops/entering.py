"""From a hop's parent to a channel with a driver listening behind it.

Each way in leads to a bare `sh` that reads its input. From there the boot is that of an ssh login.
"""

import asyncio
import shlex
from collections.abc import Callable
from functools import partial

from farhand.errors import ConnectError, FailureKind, FarhandError
from farhand.host import bootstrap
from farhand.host.hops import containers, sudo, sudo_advice
from farhand.host.hops.channel import HopChannel
from farhand.host.hops.sudo_password import Password, StoredPassword, Typed
from farhand.host.protocol import Login, Runner
from farhand.servers import sudo_passwords
from farhand.servers.server import THIS_MACHINE, Server
from farhand.settings import Settings
from farhand.ssh.channel import new_marker
from farhand.ssh.stderr import last_words

_BEST_SHELL = (
    'case $SHELL in "" | */nologin | */false) SHELL=$(command -v bash || echo sh) ;; esac; exec "$SHELL" -i'
)


async def open_channel(
    hop: Server, parent: Runner, reached: str, settings: Settings, typed: Typed, driver: str
) -> tuple[HopChannel, Login]:
    """`reached` is where the parent's own login led."""
    boot = partial(_boot, hop, hop.address_from(reached), settings.connect_timeout_ms / 1000, driver)
    if hop.container:
        return await boot(parent, containers.script(hop.container, "sh"), containers.not_entered)
    if hop.enter:
        return await boot(parent, f"{hop.enter} sh", _not_entered)

    async def become(password: Password | None) -> tuple[HopChannel, Login]:
        dialogue = sudo.Dialogue(parent, password, partial(sudo_advice.not_entered, hop))
        call = shlex.join(["fh_become", str(hop.as_user), "-S" if password else "-n"])
        return await boot(dialogue, sudo.script(dialogue.mark, call), sudo_advice.not_entered)

    stored, site = sudo_passwords.for_entering(hop), hop.via or THIS_MACHINE
    try:
        return await become(StoredPassword(stored) if stored else typed.known(site))
    except sudo_advice.NeedsPasswordError:
        if not stored and (password := typed.ask(site)):
            return await become(password)
        raise


async def _boot(
    hop: Server,
    address: str,
    seconds: float,
    driver: str,
    parent: Runner,
    script: str,
    explain: Callable[[Server, str], ConnectError],
) -> tuple[HopChannel, Login]:
    channel, marker = HopChannel(hop.alias, address, seconds, parent, script), new_marker()
    printed = b""

    def failure() -> FarhandError:
        return channel.failure or explain(hop, f"{printed.decode(errors='replace')}\n{channel.stderr}")

    # A shell that reads commands reads ahead, so the rest waits until it has made way for one that does not.
    first = f"echo {marker}; exec {bootstrap.COMMAND}\n".encode()
    try:
        async with asyncio.timeout(seconds):
            for message in (first, bootstrap.greeting(marker, driver, with_profile=bool(hop.as_user))):
                channel.writer.write(message)
                await channel.reader.readuntil(f"{marker}\n".encode())
    except BaseException as error:
        said = channel.stderr
        await channel.close()
        if isinstance(error, TimeoutError):
            raise _timed_out(hop, seconds, said) from None
        if isinstance(error, asyncio.IncompleteReadError | asyncio.LimitOverrunError):
            printed = getattr(error, "partial", b"")[-500:]
            raise failure() from None
        raise
    channel.stderr = ""
    return channel, await bootstrap.read_login(channel, failure)


def _timed_out(hop: Server, seconds: float, said: str) -> ConnectError:
    words = f" It said: {words}." if (words := last_words(said)) else ""
    return ConnectError(
        f"Cannot enter {hop.alias}: no shell answered within {seconds:g} s.{words} Nothing on the way may "
        "ask a question. If it is only slow, raise connect_timeout_ms.",
        FailureKind.ENTER,
    )


def _not_entered(hop: Server, said: str) -> ConnectError:
    words = last_words(said).rstrip(".") or "it said nothing"
    return ConnectError(
        f"Cannot enter {hop.alias}: its command gave no shell on {hop.via or THIS_MACHINE} ({words}). "
        "With `sh` appended, it must pass its input on, as `kubectl exec -i POD --` does, with no terminal.",
        FailureKind.ENTER,
    )


def interactive_shell(hop: Server, folder: str) -> str:
    """A script for a person's terminal, to run where the route starts. sudo asks them itself."""
    script = f"cd {shlex.quote(folder)} || exit; {_BEST_SHELL}"
    for step in reversed([each for each in hop.route if each.is_hop]):
        shell = f"sh -c {shlex.quote(script)}"
        if step.container:
            script = containers.script(step.container, shell, terminal=True)
        else:
            script = f"{step.enter or shlex.join(['sudo', '-H', '-u', str(step.as_user), '--'])} {shell}"
    return script
