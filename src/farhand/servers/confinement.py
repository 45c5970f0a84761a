"""What the sandbox really enforces on a server and what it seems to have denied, as facts and in words."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

Kind = Literal["on", "offline", "read-only"]

_GAPS = {
    "driver": "it needs Python 3.8 or newer on the server, and the driver `auto`",
    "landlock": "the server offers no Landlock (Linux 5.13 or newer, with Python's ctypes)",
    "truncation": "before Linux 6.2 it cannot stop a file from being emptied",
    "home": "the workspace holds the login's home or its credentials",
    "network": "it cannot deny the network here",
    "signals": "before Linux 6.12 it cannot stop signals",
    "sockets": "before Linux 7.1 it cannot keep a command from sockets such as Docker's",
}
_NOTHING_HOLDS = {"driver", "landlock"}
_TOLERATED = {"on": {"signals", "sockets"}, "offline": {"signals", "sockets"}, "read-only": {"sockets"}}

_DENIAL = (
    "permission denied|operation not permitted|invalid cross-device link|EACCES|EPERM|no new privileges"
    "|readonly database|unable to open database file"
)
_NO_NETWORK = (
    "could not resolve|couldn't connect|failed to connect|failure in name resolution|unable to resolve"
    "|name or service not known|EAI_AGAIN"
)
_PLAIN_DENIAL = re.compile(r"(: |\] )(Permission denied|Operation not permitted)(: '.*')?\r?$", re.MULTILINE)

_USUAL_LIMITS = (
    "writes only in the workspace, the temp folders and the caches, and cannot use the login's credentials, "
    "sudo, or the sockets and processes of other programs"
)
_LIMITS = {
    "on": _USUAL_LIMITS,
    "offline": f"has no network, {_USUAL_LIMITS}",
    "read-only": "cannot write, use the network or the login's credentials, or signal other programs",
}


@dataclass(frozen=True)
class Confinement:
    mode: Kind
    enforcement: Literal["full", "partial", "none"]
    gaps: tuple[str, ...] = ()
    """What is not enforced."""
    denied: bool = False
    """Of a command that has ended: whether its output shows what may be a denial."""

    @classmethod
    def of(cls, mode: Kind, gaps: tuple[str, ...] = ()) -> Self:
        gaps = tuple(each for each in _GAPS if each in gaps and (each, mode) != ("network", "on"))
        return cls(mode, "none" if _NOTHING_HOLDS & {*gaps} else "partial" if gaps else "full", gaps)

    def after(self, output: str, *, has_failed: bool) -> Self:
        """The kernel does not say who denied, so this is a guess. A success needs a plain complaint."""
        pattern = re.compile(_DENIAL if self.mode == "on" else f"{_DENIAL}|{_NO_NETWORK}", re.IGNORECASE)
        shows_one = (pattern if has_failed else _PLAIN_DENIAL).search(output)
        return replace(self, denied=bool(shows_one) and self.enforcement != "none")

    @property
    def limits(self) -> str:
        return f"A confined command {_LIMITS[self.mode]}."

    @property
    def holds(self) -> bool:
        """Whether it is tight enough to take the place of a question."""
        return {*self.gaps} <= _TOLERATED[self.mode]

    @property
    def why_it_does_not_hold(self) -> str:
        return "; ".join(_GAPS[each] for each in self.gaps if each not in _TOLERATED[self.mode])

    @property
    def summary(self) -> str:
        extent = {"full": "fully enforced", "partial": "partly enforced", "none": "not enforced"}
        why = "; ".join(_GAPS[each] for each in self.gaps)
        return f"{self.mode}, {extent[self.enforcement]}" + f": {why}" * bool(why)
