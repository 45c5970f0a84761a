"""What `ansible-inventory --list` prints, as the fields of our own servers. Groups become tags.

Ansible prints variables as they were written: it neither decrypts a vaulted one nor fills in a template.
"""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from getopt import GetoptError, getopt
from typing import Any

from farhand.servers.entry import Entry
from farhand.text import visible

_NAMES = {
    "host": ("ansible_ssh_host", "ansible_host"),
    "port": ("ansible_ssh_port", "ansible_port"),
    "user": ("ansible_ssh_user", "ansible_user"),
    "identity": ("ansible_ssh_private_key_file", "ansible_private_key_file"),
}
_PASSWORD = ("ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
"""Of several names, Ansible's ssh plugin takes the first of these that is set."""
_ARGUMENTS = ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args")
_OVER_SSH = ("ssh", "smart", "paramiko", "paramiko_ssh")
_EVERYONES = ("all", "ungrouped")

_FIELD_OF = {"-p": "port", "-l": "user", "-i": "identity"}
_OPTION_OF = {
    "-J": "ProxyJump={}",
    "-A": "ForwardAgent=yes",
    "-C": "Compression=yes",
    "-4": "AddressFamily=inet",
    "-6": "AddressFamily=inet6",
}
_NOT_CARRIED = re.compile(r"(?i)(Control(Master|Path|Persist)|StrictHostKeyChecking|UserKnownHostsFile)[= ]")
"""Farhand keeps its own connection open, and an import must not turn off the check of host keys."""
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_TEMPLATE = re.compile(r"\{[{%#]")
_DEEPEST = 8
_LONGEST = 10_000


def is_inventory(document: Any) -> bool:
    return "hostvars" in _mapping(_mapping(document).get("_meta"))


def entries(document: dict[str, Any]) -> list[Entry]:
    groups = {
        name: group if isinstance(group, dict) else {"hosts": group}
        for name, group in document.items()
        if name != "_meta"
    }
    own = _mapping(document["_meta"].get("hostvars"))
    parents, groups_of = defaultdict(list), defaultdict(list)
    for name, group in groups.items():
        for child in _names(group.get("children")):
            parents[child].append(name)
        for host in _names(group.get("hosts")):
            groups_of[host].append(name)
    found = []
    for host in dict.fromkeys([*groups_of, *own]):
        around = _with_ancestors(groups_of[host], parents)
        # With --export, a group's variables are not in those of its hosts.
        by_group = [name for name in ("all", *around) if _sets_the_login(groups.get(name, {}).get("vars"))]
        if by_group:
            problem = (
                f"The group {by_group[0]} has variables of its own. Run ansible-inventory without --export."
            )
            found.append(Entry(host, {}, problem=problem))
        else:
            found.append(_Host(host, _mapping(own.get(host))).entry(around))
    return found


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: Any) -> Iterator[str]:
    """A plugin that finds hosts in a cloud marks their names as text that is no template."""
    for each in value if isinstance(value, list) else ():
        if isinstance(name := _mapping(each).get("__ansible_unsafe", each), str | int):
            yield str(name)


def _with_ancestors(groups: list[str], parents: dict[str, list[str]]) -> list[str]:
    found, seen = [*groups], {*groups}
    for group in found:
        for parent in parents.get(group, ()):
            if parent not in seen:
                seen.add(parent)
                found.append(parent)
    return found


def _sets_the_login(variables: Any) -> bool:
    names = {
        *_PASSWORD,
        *_ARGUMENTS,
        "ansible_connection",
        *(each for same in _NAMES.values() for each in same),
    }
    return not names.isdisjoint(_mapping(variables))


class _Host:
    def __init__(self, name: str, variables: dict[str, Any]) -> None:
        self._name = name
        self._variables = {
            "inventory_hostname": name,
            "inventory_hostname_short": name.split(".")[0],
        } | variables
        self._filled: dict[str, str] = {}
        self._remarks: list[str] = []

    def entry(self, groups: list[str]) -> Entry:
        try:
            connection = self._text("ansible_connection") or "ssh"
            if connection.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.") not in _OVER_SSH:
                hint = " For a container, use `farhand server add --container`."
                is_a_container = connection.endswith(("docker", "podman"))
                raise ValueError(
                    f"Its ansible_connection is {connection[:80]}, not ssh.{hint * is_a_container}"
                )
            fields: dict[str, Any] = {field: self._text(*names) or None for field, names in _NAMES.items()}
            fields["options"] = [*self._options(fields)]
        except ValueError as error:
            return Entry(self._name, {}, problem=str(error))
        fields["host"] = fields["host"] or self._name
        fields["tags"] = [tag for group in groups if group not in _EVERYONES and (tag := self._tag(group))]
        return Entry(self._name, fields, self._password(), remarks=tuple(self._remarks))

    def _text(self, *names: str, depth: int = 0) -> str:
        """The first of these variables that is set. A template that only names others is filled in."""
        name = next((each for each in names if self._variables.get(each) is not None), "")
        value = self._variables.get(name, "")
        if "__ansible_vault" in _mapping(value):
            raise ValueError(f"Its {name} is encrypted with ansible-vault.")
        if isinstance(literal := _mapping(value).get("__ansible_unsafe"), str):
            return literal
        if isinstance(value, dict | list):
            raise ValueError(f"Its {name} must be one value.")
        if name not in self._filled:
            self._filled[name] = self._fill(name, str(value), depth)
        return self._filled[name]

    def _fill(self, name: str, text: str, depth: int) -> str:
        is_known = all(each in self._variables for each in _VARIABLE.findall(text))
        if is_known and depth < _DEEPEST and not _TEMPLATE.search(_VARIABLE.sub("", text)):
            if len(text) <= _LONGEST:
                text = _VARIABLE.sub(lambda found: self._text(found[1], depth=depth + 1), text)
            if len(text) > _LONGEST:
                raise ValueError(f"Its {name} is too long.")
            return text
        raise ValueError(f"Its {name} is a template that only Ansible can fill in.")

    def _password(self) -> str | None:
        try:
            return self._text(*_PASSWORD) or None
        except ValueError as error:
            self._remarks.append(f"{error} Give the password with `farhand server edit ALIAS --password`.")
            return None

    def _options(self, fields: dict[str, Any]) -> Iterator[str]:
        """A port, a user or a key among ssh's arguments goes into `fields`, unless a variable has set it."""
        for name in _ARGUMENTS:
            text = self._text(name)
            try:
                flags, operands = getopt(shlex.split(text), "o:J:p:l:i:AC46qtv")
                if operands:
                    raise GetoptError("a word is no option")
            except (GetoptError, ValueError) as error:
                raise ValueError(f"Its {name} cannot be carried over: {error}.") from None
            for flag, value in flags:
                if flag in _FIELD_OF:
                    fields[_FIELD_OF[flag]] = fields[_FIELD_OF[flag]] or value
                elif flag in _OPTION_OF:
                    yield _OPTION_OF[flag].format(value)
                elif flag == "-o" and (found := _NOT_CARRIED.match(value)):
                    self._remarks.append(f"Its ssh option {found[1]} is left out.")
                elif flag == "-o":
                    yield value

    def _tag(self, group: str) -> str:
        """One that can stand in `tag:NAME:PATH`, and in a list."""
        tag = "-".join(re.sub("[:,]", " ", visible(group)).split()).lstrip("/")
        if tag != group:
            self._remarks.append(f"Its group {group!r} {f'is the tag {tag}' if tag else 'gives no tag'}.")
        return tag
