"""Finding servers in the ssh config or in another tool's file, and registering the chosen ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from farhand import limits, store
from farhand.errors import InputError
from farhand.servers import config, formats, registry
from farhand.servers.parsing import suggestion
from farhand.servers.server import Server, alias_from, alias_key
from farhand.settings import Settings
from farhand.ssh import discovery, passwords

_FILE_BYTES = 4 * limits.MIB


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

    @property
    def importable(self) -> bool:
        return self.server is not None and not self.registered

    def public(self) -> dict[str, object]:
        """As JSON, without the password."""
        shown = ("alias", "label", "address", "registered", "importable", "problem")
        return {name: getattr(self, name) for name in shown} | {"has_password": self.password is not None}


def _candidate(entry: formats.Entry, address: str = "") -> Candidate:
    alias = alias_from(entry.label) or alias_from(entry.fields.get("host", ""))
    if entry.problem:
        return Candidate(alias, entry.label, problem=entry.problem)
    fields = dict(entry.fields)
    if alias_key(alias) != alias_key(entry.label) and not fields.get("description"):
        fields["description"] = entry.label
    try:
        server = Server.checked(alias=alias, **fields)
        if entry.password:
            passwords.check(entry.password)
    except InputError as error:
        return Candidate(alias, entry.label, problem=str(error))
    return Candidate(
        alias, entry.label, address or server.destination.address, server, password=entry.password
    )


def _from_ssh_config(settings: Settings, *, in_use: bool) -> list[Candidate]:
    """A host of the config in use is registered by name, so it follows later edits. Another's is copied."""
    return [
        _candidate(
            formats.Entry(host.name, {"host": host.name} if in_use else host.fields(), problem=host.problem),
            host.address,
        )
        for host in discovery.hosts(settings)
    ]


def _from_file(path: Path, settings: Settings) -> list[Candidate]:
    try:
        with path.open("rb") as file:
            content = file.read(_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > _FILE_BYTES:
        raise InputError(f"{path} is over {_FILE_BYTES // limits.MIB} MiB, too large for a list of servers.")
    in_use = path.resolve() == discovery.config_path(settings).resolve()
    if in_use or formats.is_ssh_config(content.decode("utf-8-sig", errors="replace")):
        return _from_ssh_config(settings.model_copy(update={"ssh_config_path": str(path)}), in_use=in_use)
    return [_candidate(entry) for entry in formats.entries(path, store.decode(path, content))]


def _is_same(server: Server, *addresses: str) -> bool:
    return server.destination.address.removesuffix(":22") in (each.removesuffix(":22") for each in addresses)


def _placed(candidates: Iterable[Candidate], servers: Iterable[Server]) -> list[Candidate]:
    """Mark those that are registered, and number those whose alias belongs to another machine."""
    registered = {alias_key(server.alias): server for server in servers}
    placed: list[Candidate] = []
    taken: set[str] = set()
    for each in candidates:
        if each.server is None:
            placed.append(each)
            continue
        for number in count(1):
            alias = each.alias if number == 1 else f"{each.alias}-{number}"
            there = registered.get(alias_key(alias))
            if there and _is_same(there, each.address, each.server.destination.address):
                placed.append(replace(each, alias=there.alias, registered=True))
                break
            if not there and alias_key(alias) not in taken:
                placed.append(
                    replace(each, alias=alias, server=each.server.model_copy(update={"alias": alias}))
                )
                taken.add(alias_key(alias))
                break
    return placed


def scan(file: str | Path | None = None) -> list[Candidate]:
    """What `file`, or else the ssh config, offers. It blocks while ssh resolves the hosts."""
    loaded = config.load()
    if file is None:
        found = _from_ssh_config(loaded.settings, in_use=True)
    else:
        found = _from_file(store.expand(file), loaded.settings)
    return _placed(found, loaded.servers.values())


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
    return servers
