"""Finding servers in the ssh config or in another tool's file, and registering the chosen ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import BinaryIO

from farhand import limits, store
from farhand.errors import ConnectError, InputError
from farhand.servers import config, formats, origins, registry
from farhand.servers.config import Config
from farhand.servers.entry import Entry
from farhand.servers.origins import Origin, Origins
from farhand.servers.parsing import suggestion
from farhand.servers.server import Server, alias_from, alias_key
from farhand.settings import Settings
from farhand.ssh import copied_hosts, discovery, passwords
from farhand.text import well_formed

_FILE_BYTES = 4 * limits.MIB
_PIPE = Path("Standard input")


@dataclass(frozen=True)
class Candidate:
    alias: str
    label: str
    """Its name in the source."""
    address: str = ""
    """Where it leads, for showing."""
    server: Server | None = None
    """What would be registered. None if there is a `problem`."""
    problem: str | None = None
    registered: bool = False
    """Whether it is there already, under `alias`."""
    password: str | None = field(default=None, repr=False)
    file: str = ""
    is_by_name: bool = False
    """Whether it is a host of the ssh config in use, and so follows later edits of that."""
    remarks: tuple[str, ...] = ()
    """What of its entry is changed or left out."""

    @property
    def importable(self) -> bool:
        return self.server is not None and not self.registered

    @property
    def origin(self) -> Origin:
        return Origin(file=self.file, label=self.label, address=self.address)

    def public(self) -> dict[str, object]:
        """As JSON, without the password."""
        shown = ("alias", "label", "address", "registered", "importable", "problem")
        return {name: getattr(self, name) for name in shown} | {
            "has_password": self.password is not None,
            "tags": [*self.server.tags] if self.server else [],
            "remarks": [*self.remarks],
        }


def _candidate(entry: Entry, address: str = "") -> Candidate:
    alias = alias_from(entry.label) or alias_from(entry.fields.get("host", ""))
    if entry.problem:
        return Candidate(alias, entry.label, problem=entry.problem)
    fields = dict(entry.fields)
    if alias_key(alias) != alias_key(entry.label) and not fields.get("description"):
        fields["description"] = entry.label
    try:
        server = Server.checked(alias=alias, **fields)
        if not address:  # else ssh has resolved it
            config.load().check_host(server.host)
        if entry.password:
            passwords.check(entry.password)
    except InputError as error:
        return Candidate(alias, entry.label, problem=str(error))
    return Candidate(
        alias, entry.label, address or server.address, server, password=entry.password, remarks=entry.remarks
    )


def _from_our_ssh_config(settings: Settings) -> list[Candidate]:
    """Its hosts are registered by name."""
    return [
        replace(
            _candidate(Entry(host.name, {"host": host.name}, problem=host.problem), host.address),
            is_by_name=True,
        )
        for host in discovery.hosts(settings)
    ]


def _from_another_ssh_config(path: Path, settings: Settings) -> list[Candidate]:
    """Its hosts are copied."""
    theirs = settings.model_copy(update={"ssh_config_path": str(path)})

    def entry(host: discovery.ConfigHost) -> Entry:
        try:
            return Entry(host.name, copied_hosts.fields(host, theirs, settings), problem=host.problem)
        except (ConnectError, InputError) as error:
            return Entry(host.name, {}, problem=str(error))

    return [_candidate(entry(host), host.address) for host in discovery.hosts(theirs)]


def _content(name: Path, file: Path | BinaryIO) -> bytes:
    try:
        with file.open("rb") if isinstance(file, Path) else nullcontext(file) as stream:
            content = stream.read(_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > _FILE_BYTES:
        raise InputError(
            f"{name} is over {_FILE_BYTES // limits.MIB} MiB, too large for a list of servers. "
            "For an inventory, give ansible-inventory a --limit."
        )
    return content


def _from_file(path: Path, settings: Settings) -> list[Candidate]:
    content = _content(path, path)
    if path.resolve() == discovery.config_path(settings).resolve():
        return _from_our_ssh_config(settings)
    if _is_ssh_config(content):
        return _from_another_ssh_config(path, settings)
    return _from_a_list(path, content)


def _from_a_pipe(stream: BinaryIO) -> list[Candidate]:
    content = _content(_PIPE, stream)
    if not content.strip():
        raise InputError(f"{_PIPE} is empty. Did the command before the pipe fail?")
    if _is_ssh_config(content):
        raise InputError("ssh must read an ssh config itself, so give its path in place of the pipe.")
    return _from_a_list(_PIPE, content)


def _is_ssh_config(content: bytes) -> bool:
    return formats.is_ssh_config(content.decode("utf-8-sig", errors="replace"))


def _from_a_list(path: Path, content: bytes) -> list[Candidate]:
    return [_candidate(entry) for entry in formats.entries(path, store.decode(path, content))]


def _login(address: str, server: Server) -> tuple[str, ...]:
    """Equal for two ways to one account. One private address behind two jump hosts is two machines."""
    user, _, host = address.removesuffix(":22").rpartition("@")
    return user, host.lower(), *(option for option in server.options if option.lower().startswith("proxy"))


def _aliases_by_login(loaded: Config, *, resolved: bool) -> dict[tuple[str, ...], list[str]]:
    """With `resolved`, a server that names a host of the ssh config is also listed under where that leads."""
    addresses = [(server.address, server) for server in loaded.servers.values()]
    if resolved:
        names = set(discovery.host_names(loaded.settings))
        by_name = [server for address, server in addresses if address in names]
        hosts = discovery.hosts(loaded.settings, [server.host for server in by_name])
        addresses += [(host.address, server) for host, server in zip(hosts, by_name, strict=True)]
    aliases = defaultdict(list)
    for address, server in addresses:
        aliases[_login(address, server)].append(server.alias)
    return aliases


def _registered_as(candidates: list[Candidate], loaded: Config) -> dict[int, str]:
    """By a candidate's position, the alias of the server that it already is.

    Two names for one machine in one file are its author's choice, so a server stands for only one of them.
    """
    imported = [
        (alias, origin) for alias, origin in Origins.load().by_alias.items() if alias in loaded.servers
    ]
    by_login = _aliases_by_login(loaded, resolved=not all(each.is_by_name for each in candidates))
    pairs = []
    for position, each in enumerate(candidates):
        if server := each.server:
            origin = each.origin
            same_entry = [alias for alias, earlier in imported if earlier.is_same_entry(origin)]
            logins = {_login(address, server) for address in (server.address, each.address)}
            for alias in (*same_entry, *(alias for login in logins for alias in by_login.get(login, ()))):
                pairs.append(
                    (alias not in same_entry, alias_key(alias) != alias_key(each.alias), position, alias)
                )
    found: dict[int, str] = {}
    for *_, position, alias in sorted(pairs):  # the surest first
        if position not in found and alias not in found.values():
            found[position] = alias
    return found


def _placed(candidates: list[Candidate], loaded: Config) -> list[Candidate]:
    """Mark those that are registered, and number those whose alias belongs to another machine."""
    placed: list[Candidate] = []
    taken = set(map(alias_key, loaded.servers))
    registered = _registered_as(candidates, loaded)
    for position, each in enumerate(candidates):
        if position in registered:
            known = loaded.servers[registered[position]]
            lacking = [tag for tag in each.server.tags if tag not in known.tags] if each.server else []
            remarks = (f"It was registered already, and did not get the tag {tag}." for tag in lacking)
            each = replace(each, alias=known.alias, registered=True, remarks=tuple(remarks))
        elif each.server:
            numbered = (each.alias if number == 1 else f"{each.alias}-{number}" for number in count(1))
            alias = next(alias for alias in numbered if alias_key(alias) not in taken)
            taken.add(alias_key(alias))
            each = replace(each, alias=alias, server=each.server.model_copy(update={"alias": alias}))
        placed.append(each)
    return placed


def scan(loaded: Config, file: str | Path | None = None) -> list[Candidate]:
    """What `file`, or else the ssh config, offers. It blocks while ssh resolves the hosts."""
    path = discovery.config_path(loaded.settings) if file is None else store.expand(file)
    found = _from_our_ssh_config(loaded.settings) if file is None else _from_file(path, loaded.settings)
    name = "" if path.is_fifo() else well_formed(str(path))
    return _placed([replace(each, file=name) for each in found], loaded)


def scan_pipe(loaded: Config, stream: BinaryIO) -> list[Candidate]:
    return _placed(_from_a_pipe(stream), loaded)


def choose(candidates: Sequence[Candidate], names: Iterable[str]) -> list[Candidate]:
    """The candidates with these aliases or labels."""
    known = {each.label: each for each in candidates} | {each.alias: each for each in candidates}
    for name in (names := list(names)):
        if name not in known:
            raise InputError(f"There is no {name!r} to import.{suggestion(name, list(known))}")
    return list(dict.fromkeys(known[name] for name in names))


def register(candidates: Iterable[Candidate]) -> list[Server]:
    """Register those that are importable, in one write, and return them."""
    chosen = [each for each in candidates if each.importable]
    servers = [each.server for each in chosen if each.server]
    if servers:
        registry.add_all(servers, {each.alias: each.password for each in chosen if each.password})
        origins.remember({each.alias: each.origin for each in chosen})
    return servers
