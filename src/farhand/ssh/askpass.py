"""`farhand-askpass`, the program that ssh asks for a stored password.

It answers one prompt of one login. The environment names that login and holds no secret.
"""

import json
import os
import re
import shutil
import signal
import sys
import sysconfig
from typing import ClassVar, NamedTuple

from pydantic import Field

from farhand import store
from farhand.errors import ConnectError, FailureKind, FarhandError
from farhand.ssh.passwords import Passwords
from farhand.ssh.prompts import asks_for_password

PROGRAM = "farhand-askpass"
_VARIABLE = "FARHAND_ASKPASS"
_LOGINS_REMEMBERED = 200

# ssh words the first itself. In the second it vouches for the brackets, and the server wrote the rest.
_PASSWORD_PROMPT = re.compile(r"(\S+)@(\S+)'s password: ")
_SERVER_PROMPT = re.compile(r"\((\S+)@(\S+)\) (.*)", re.DOTALL)


class Login(NamedTuple):
    alias: str
    route: str
    user: str
    host: str
    """As ssh names it in a prompt."""
    proxied: bool
    nonce: str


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


def _answer(login: Login, prompt: str) -> int:
    found = _PASSWORD_PROMPT.fullmatch(prompt) or _SERVER_PROMPT.fullmatch(prompt)
    if found is None:
        return 1  # a key's passphrase or a new host key: ssh goes on without
    asker = (found[1], found[2].lower().rstrip("."))
    if asker != (login.user, login.host.lower().rstrip(".")) or _is_asked_by_jump(login):
        return _give_up("jump")
    if found.re is _SERVER_PROMPT and not asks_for_password(found[3], login.user):
        return _give_up(f"person {' '.join(found[3].split())[:200]}")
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
    try:
        return _answer(Login(*json.loads(os.environ[_VARIABLE])), sys.argv[1])
    except FarhandError as error:
        return _give_up(str(error))
