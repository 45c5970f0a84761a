"""Trials of the ways onward from a server. No password is sent, and no container is entered."""

import shlex

from farhand.client.trials.bench import Bench, UntriedError, expect
from farhand.host.capture import Captured, capture
from farhand.host.hops import sudo_advice
from farhand.host.hops.sudo import script as with_sudo_functions
from farhand.host.protocol import Command
from farhand.text import first_names

_NAMED = 5
# It asks what is allowed before it runs anything, since sudo reports a command that is not as an incident.
_BECOME_ROOT_UNASKED = """fh_find_sudo || exit
fh_run_sudo -n -k -l >&2 && fh_run_sudo -n -k -l /bin/sh && fh_run_sudo -n -k -- /bin/sh -c : && exit
fh_run_sudo -n -k -v
exit 1"""
# Asking an engine that is not running would start Docker's daemon, or make Podman's storage.
_RUNNING_ENGINES = """ps -A -o comm= | grep -q -e dockerd -e com.docker && command -v docker
ps -U "$(id -u)" -o comm= | grep -q conmon && command -v podman"""


async def _ask(bench: Bench, script: str) -> Captured:
    """Not as a command of the client's, whose `sudo` would be given a stored password."""
    timeout_ms = bench.person.config.settings.probe_timeout_ms
    command = Command(script, "/", posix=True)
    return await capture(await bench.host(), command, timeout_ms=timeout_ms, max_bytes=65_536)


async def sudo(bench: Bench) -> str:
    if user := bench.server.as_user:
        expect("The user", await bench.shell("id -u"), await bench.shell(f"id -u {shlex.quote(user)}"))
        return f"all of this ran through sudo, as {user}"
    if await bench.shell("id -u") == "0\n":
        raise UntriedError("The login is root already.")
    root = bench.server.as_another_user("root")
    asked = await _ask(bench, with_sudo_functions("doctor", _BECOME_ROOT_UNASKED))
    if asked.exit.code != 0:
        why = sudo_advice.not_entered(root, asked.stderr.text)
        if isinstance(why, sudo_advice.NeedsPasswordError) and bench.person.servers.has_sudo_password(
            bench.server
        ):
            raise UntriedError(
                f"sudo wants a password. `farhand doctor {shlex.quote(root.alias)}` tries the stored one."
            )
        raise UntriedError(str(why))
    expect(f"The user id of {root.alias}", (await bench.person.run(root.alias, "id -u")).stdout, "0\n")
    return f"a command ran as {root.alias}, with no password"


async def containers(bench: Bench) -> str:
    if name := bench.server.container:
        return f"all of this ran in the container {name}"
    names: list[str] = []
    for engine in (await _ask(bench, _RUNNING_ENGINES)).stdout.text.splitlines():
        listed = await _ask(bench, shlex.join([engine, "ps", "--format", "{{.Names}}"]))
        if listed.exit.code != 0:
            raise UntriedError(f"{engine} does not answer this login: {listed.stderr.text.strip()[-300:]}")
        names += listed.stdout.text.split()
    if not names:
        raise UntriedError("No container of Docker or Podman is seen to run for this login.")
    adding = shlex.join(["farhand", "server", "add", "NAME", "--via", bench.alias, "--container", names[0]])
    return f"listed, and not entered: {first_names(names, _NAMED)}. To try one, first `{adding}`"
