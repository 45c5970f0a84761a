"""`farhand-askpass`, the program that ssh asks for a stored password, or for a person's answer.

It answers one prompt of one login. The environment names that login and holds no password.
"""

import json
import os
import shutil
import signal
import socket
import sys
import sysconfig
from contextlib import suppress
from typing import ClassVar, NamedTuple

from pydantic import Field

from farhand import store
from farhand.errors import ConnectError, FailureKind, FarhandError
from farhand.ssh import prompts
from farhand.ssh.passwords import Passwords

PROGRAM = "farhand-askpass"
_VARIABLE = "FARHAND_ASKPASS"
_LOGINS_REMEMBERED = 200


class Login(NamedTuple):
    alias: str
    route: str
    user: str
    host: str
    """As ssh names it in a prompt."""
    proxied: bool
    nonce: str
    relay: str | None = None
    """The socket behind which a person answers: see `relay.py`."""


class _Answered(store.Stored):
    """ssh asks once for each of its two password methods, and each time starts this program afresh."""

    file_name: ClassVar[str] = "askpass.json"
    nonces: list[str] = Field(default_factory=list)


def environment(login: Login) -> dict[str, str]:
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0]), os.environ.get("PATH", "")]
    program = shutil.which(PROGRAM, path=os.pathsep.join(filter(None, folders)))
    if program is None:
        raise ConnectError(
            f"{login.alias} needs {PROGRAM}, which is missing. Reinstall Farhand.", FailureKind.CONFIG
        )
    return {
        "SSH_ASKPASS": os.path.abspath(program),
        "SSH_ASKPASS_REQUIRE": "force",
        "FARHAND_HOME": str(store.folder()),
        _VARIABLE: json.dumps(login),
    }


def _is_asked_by_jump(login: Login) -> bool:
    """A jump host can have the destination's own user and name. Only the outer ssh leads the session."""
    return login.proxied and sys.platform != "win32" and os.getppid() != os.getsid(0)


def _give_up(reason: str) -> int:
    """End the ssh that asked, which would otherwise try an empty password. `failures` words the reason."""
    print(f"{PROGRAM}: {reason}", file=sys.stderr, flush=True)
    if sys.platform != "win32" and os.getppid() != 1:
        os.kill(os.getppid(), signal.SIGTERM)
    return 1


def _ask_the_person(login: Login, relay: str, prompt: prompts.Prompt) -> int:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(relay)
        connection.sendall(json.dumps([login.nonce, *prompt]).encode() + b"\n")
        if (line := connection.makefile("rb").readline()).endswith(b"\n"):
            sys.stdout.buffer.write(line)
            return 0
    # The connection that a sign-in left open may ask again later, and need not end for that.
    return _give_up("unanswered") if prompt.about in prompts.SENT_TO_A_SERVER else 1


def _give_the_stored(login: Login, prompt: prompts.Prompt) -> int:
    if prompt.about not in prompts.SENT_TO_A_SERVER:
        return 1  # a key's passphrase or a new host key: ssh goes on without
    if prompt.about == "jump":
        return _give_up("jump")
    if prompt.about == "challenge":
        return _give_up(f"person {' '.join(prompt.text.split())[:200]}")
    kept = Passwords.load().servers.get(login.alias)
    if kept is None or kept.route != login.route:
        return _give_up("moved")
    with _Answered.editing() as answered:
        if login.nonce in answered.nonces:
            return _give_up("rejected")
        answered.nonces = [*answered.nonces, login.nonce][-_LOGINS_REMEMBERED:]
    if (password := kept.reveal()) is None:
        return _give_up("locked")
    sys.stdout.buffer.write(password.encode() + b"\n")
    return 0


def main() -> int:
    if _VARIABLE not in os.environ or len(sys.argv) != 2:
        sys.exit(f"{PROGRAM} is run by ssh, on Farhand's behalf. It is of no use by hand.")
    login, hint = Login(*json.loads(os.environ[_VARIABLE])), os.environ.get("SSH_ASKPASS_PROMPT")
    prompt = prompts.read(sys.argv[1], hint, login.user, login.host, is_a_jumps=_is_asked_by_jump(login))
    try:
        return _ask_the_person(login, login.relay, prompt) if login.relay else _give_the_stored(login, prompt)
    except FarhandError as error:
        return _give_up(str(error))
