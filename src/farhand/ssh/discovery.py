"""The hosts in the user's ssh config. We find their names; ssh itself says what each one means."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from farhand import store
from farhand.errors import ConnectError, InputError
from farhand.settings import Settings
from farhand.ssh.destination import Destination, format_address, is_host_name, is_tailnet

_LINE = re.compile(r"(?im)^[ \t]*(host|include)(?:[ \t]*=|[ \t])(.*)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\\ |[^\s"'])+""")
_LONE_RETURN = re.compile(r"\r[ \t]*[^\s#]")
_AT_ONCE = 8
_RESOLVED_IN_OVERVIEW = 40


@dataclass(frozen=True)
class ConfigHost:
    name: str
    resolved: Mapping[str, str] = field(default_factory=dict, repr=False)
    problem: str | None = None
    """ssh's complaint about the config, in which case nothing is resolved."""

    @property
    def hostname(self) -> str:
        return self.resolved.get("hostname", self.name)

    @property
    def user(self) -> str | None:
        return self.resolved.get("user")

    @property
    def port(self) -> int | None:
        """None for 22."""
        port = self.resolved.get("port", "22")
        return None if port == "22" else int(port)

    @property
    def address(self) -> str:
        return format_address(self.user, self.hostname, self.port) if self.resolved else ""

    def public(self) -> dict[str, Any]:
        """As JSON."""
        shown = ("name", "hostname", "user", "port", "address", "problem")
        return {name: getattr(self, name) for name in shown} | {"tailnet": is_tailnet(self.hostname)}


def config_path(settings: Settings) -> Path:
    if settings.ssh_config_path:
        return store.expand(settings.ssh_config_path)
    if sys.platform == "win32":
        return store.expand("~/.ssh/config")
    import pwd

    try:
        return Path(pwd.getpwuid(os.getuid()).pw_dir, ".ssh/config")  # ssh ignores $HOME here
    except KeyError:
        return store.expand("~/.ssh/config")


def _words(text: str) -> Iterator[str]:
    for word in _WORD.findall(text):
        if word.startswith("#"):
            return
        yield re.sub(r""""([^"]*)"|'([^']*)'|\\( )""", r"\1\2\3", word)


def _entries(path: str, seen: set[str]) -> Iterator[tuple[str, str]]:
    """Each `("host", NAME)` in order, following `Include`, and `("misread", PATH)` for lone CRs."""
    if (real := os.path.realpath(path)) in seen or not os.path.isfile(real):
        return
    seen.add(real)
    try:
        text = Path(real).read_bytes().decode("utf-8-sig", errors="replace").replace("\0", "")
    except OSError:
        return  # ssh says so itself, when it is asked to connect
    if _LONE_RETURN.search(text):
        yield "misread", path
    for keyword, rest in _LINE.findall(text.replace("\r", "\n")):
        for word in _words(rest):
            if keyword.lower() == "include":
                pattern = os.path.expanduser(os.path.expandvars(word))
                for included in sorted(glob.glob(os.path.join(os.path.expanduser("~/.ssh"), pattern))):
                    yield from _entries(included, seen)
            elif not re.search(r"[*?]|^!", word):
                yield "host", word


def _all(kind: str, settings: Settings) -> list[str]:
    entries = _entries(str(config_path(settings)), set())
    return list(dict.fromkeys(value for each, value in entries if each == kind))


def line_ends_problem(settings: Settings) -> str | None:
    """ssh takes such a file for one line, without complaint, and so leads its hosts to the wrong places."""
    return next(
        (
            f"ssh misreads {file}, whose lines end in a lone carriage return. "
            "Save it with LF or CRLF line ends."
            for file in _all("misread", settings)
        ),
        None,
    )


def host_names(settings: Settings) -> list[str]:
    """The `Host` names that are not patterns, in order, following `Include`. No ssh is started."""
    return list(filter(is_host_name, _all("host", settings)))


def hosts(settings: Settings, names: Sequence[str] | None = None) -> list[ConfigHost]:
    """Every host, or the named ones, as ssh resolves them. It blocks for one short `ssh -G` each."""
    from concurrent.futures import ThreadPoolExecutor

    from farhand.ssh import openssh

    def resolve(name: str) -> ConfigHost:
        try:
            return ConfigHost(name, openssh.resolve(Destination(name, name), settings))
        except (ConnectError, InputError) as error:
            return ConfigHost(name, problem=str(error))

    names = _all("host", settings) if names is None else names
    if problem := line_ends_problem(settings):
        return [ConfigHost(name, problem=problem) for name in names]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(resolve, names))


def overview(settings: Settings, names: Sequence[str]) -> list[ConfigHost]:
    """For a listing, which must stay quick: of a long list, only the names."""
    if not 0 < len(names) <= _RESOLVED_IN_OVERVIEW:
        return [ConfigHost(name) for name in names]
    return hosts(settings, names)
