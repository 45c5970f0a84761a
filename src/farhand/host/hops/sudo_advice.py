"""What sudo's complaints mean, and what to do about each."""

import re
import shlex

from farhand.errors import ConnectError, FailureKind
from farhand.servers.server import THIS_MACHINE, Server
from farhand.ssh.stderr import last_words

_MISSING = re.compile(r"(?m) no-sudo$|sudo: (command )?not found$")
_NEEDS_TERMINAL = re.compile(r"(?m)^sudo: sorry, you must have a tty")
_NOT_LISTED = re.compile(r"(?m)^\S+ is not in the sudoers file|^Sorry, user \S+ may not run sudo")
_RESTRICTED = re.compile(r"(?m)^Sorry, user \S+ is not allowed to execute")
_LISTING = re.compile(r"(?m)^(?:Matching Defaults entries|User \S+ may run the following commands)")
_ALLOWS_ALL = re.compile(r"(?m)[):,] ALL$")
_NEEDS_PASSWORD = re.compile(r"(?m)^sudo: (a password is required|a terminal is required|no tty present)")
_WRONG_PASSWORD = re.compile(r"(?m)^sudo: \d+ incorrect password attempt")


class NeedsPasswordError(ConnectError):
    def __init__(self, owner: Server, problem: str) -> None:
        fix = storing(owner)
        super().__init__(f"{problem}. A person can store it with:\n  {fix}", FailureKind.SUDO, fix)
        self.owner = owner
        """The server that it would be stored with."""


def shows_wrong_password(said: str) -> bool:
    return _WRONG_PASSWORD.search(said) is not None


def shows_need_of_password(said: str) -> bool:
    return _NEEDS_PASSWORD.search(said) is not None


def storing(server: Server) -> str:
    """The command by which a person stores a password with that server."""
    return f"farhand server edit {shlex.quote(server.alias)} --sudo-password"


def about_password(server: Server, problem: str) -> ConnectError:
    return NeedsPasswordError(server, f"The sudo password for {server.alias} {problem}")


def _about_the_rules(said: str, site: str) -> str | None:
    if _MISSING.search(said):
        return (
            f"{site} has no sudo that belongs to root. Install it, log in as that user, or register another "
            "way in, such as `farhand server add NAME --via ALIAS --enter doas`."
        )
    if _NEEDS_TERMINAL.search(said):
        return (
            f"sudo on {site} is set to `requiretty`, and Farhand's commands have no terminal. "
            "An administrator can add `Defaults:USER !requiretty` to sudoers."
        )
    if _NOT_LISTED.search(said):
        return f"the login on {site} is not in sudoers. An administrator can add it there."
    if _RESTRICTED.search(said) or (_LISTING.search(said) and not _ALLOWS_ALL.search(said)):
        return (
            f"sudo on {site} allows this login only some commands. `sudo -l` lists them: run one of those "
            "with `sudo` in front, or have an administrator allow more."
        )
    return None


def _complaint(said: str) -> str:
    return f"{last_words(_LISTING.split(said)[0]).rstrip('.') or 'sudo ended without a word'}."


def not_entered(hop: Server, said: str) -> ConnectError:
    site, start = hop.via or THIS_MACHINE, f"Cannot become {hop.as_user} for {hop.alias}"
    if why := _about_the_rules(said, site):
        return ConnectError(f"{start}: {why}", FailureKind.SUDO)
    if not shows_need_of_password(said):
        return ConnectError(f"{start}: {_complaint(said)}", FailureKind.SUDO)
    owner = hop.parent if hop.parent and hop.is_unregistered_user else hop
    if owner is not hop and owner.as_user:
        why = f"sudo wants the password of {owner.as_user}. Use {hop.as_user}@{owner.via} instead."
        return ConnectError(f"{start}: {why}", FailureKind.SUDO)
    return NeedsPasswordError(owner, f"{start}: sudo on {site} wants a password")


def no_ticket(server: Server, said: str) -> ConnectError:
    why = _about_the_rules(said, server.alias) or _complaint(said)
    return ConnectError(f"Not run on {server.alias}: {why}", FailureKind.SUDO)


def after_a_command(server: Server, said: str, *, has_password: bool, was_answered: bool) -> str | None:
    """What to do if the command's output shows that its `sudo` failed."""
    if why := _about_the_rules(said, server.alias):
        return why
    if not shows_need_of_password(said):
        return None
    instead = f"Run it on {server.as_root or server.alias}, without `sudo`"
    if was_answered:
        return f"sudo's password reaches the command's own shell, but no subshell or script. {instead}."
    if has_password or server.as_user:
        return f"sudo gets its password only for a `sudo` in a command that a person has approved. {instead}."
    return (
        f"sudo on {server.alias} wants a password. A person can store it with `{storing(server)}`. "
        f"Then approved `sudo` commands work, and so does {server.as_root or server.alias}."
    )
