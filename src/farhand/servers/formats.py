"""The server lists of other harness plugins and of Ansible, as the fields of our own servers."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from farhand.errors import InputError
from farhand.servers import ansible, typos
from farhand.servers.entry import Entry
from farhand.ssh.destination import split_login
from farhand.text import comma_separated

_LISTS = (("remote-servers", "servers"), ("ssh-connections", "connections"))
_SSH_CONFIG = re.compile(r"(?im)^[ \t]*(?:host|include|match)(?:[ \t]*=|[ \t]+[^\s:])")
_ANSIBLES_OWN = {
    r"(?m)^\[[A-Z ]+\]: ": "holds Ansible's warnings too",
    r"(?m)^\[[\w.-]+(?::children|:vars)?\]\s*$": "is an inventory that Ansible must read first",
    r"\A\$ANSIBLE_VAULT;": "is encrypted with ansible-vault",
}
_FROM_ANSIBLE = "For an inventory, run `ansible-inventory -i FILE --list | farhand server import - --all`."
_TRANSPORTS = {"": "ssh", "auto": "ssh", "openssh": "ssh", "tailscale-ssh": "tailscale"}


def is_ssh_config(text: str) -> bool:
    text = text.replace("\r", "\n")
    return _SSH_CONFIG.search(text) is not None and not re.search(r"(?m)^\s*[{\[]|^[\w-]+:\s*$", text)


class _Loader(yaml.BaseLoader):
    """Keeps each scalar as it was written, so that `no` and `010` stay names. Only a null is not text."""

    def construct_scalar(self, node: Any) -> Any:
        return "" if node.style is None and node.value in ("~", "null", "Null", "NULL") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        shared = mapping.pop("<<", [])  # `<<: *defaults`
        for defaults in shared if isinstance(shared, list) else [shared]:
            mapping = (defaults if isinstance(defaults, dict) else {}) | mapping
        return mapping


def _document(path: Path, text: str) -> Any:
    """The parsers' own messages quote the file, which may hold a password."""
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            return json.loads(text or "{}")
        return yaml.load(text, _Loader)
    except json.JSONDecodeError as error:
        cause = typos.cause(text, error.lineno, typos.IN_JSON)
        problem = f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}).{cause}"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # A typo in a key is only noticed on the line after it.
        cause = typos.cause(text, line, typos.IN_YAML) or typos.cause(text, line - 1, typos.IN_YAML)
        cause = cause or " Check its indentation and quotes."
        problem = f"{path}, line {line}: this is not valid YAML.{cause}"
    except (yaml.YAMLError, ValueError, RecursionError):
        problem = f"{path} cannot be read as JSON or YAML: it is not text, or is nested too deeply."
    raise InputError(problem)


def _by_key(value: Any) -> dict[str, Any]:
    """A mapping without regard to the case of its keys, or to dashes and underscores in them."""
    pairs = value.items() if isinstance(value, dict) else ()
    return {re.sub(r"[-_\s]", "", str(key)).lower(): item for key, item in pairs}


def _text(item: dict[str, Any], *keys: str) -> str:
    for key in keys:
        if isinstance(value := item.get(key), dict | list):
            raise ValueError(f"Its {key} must be one value.")
        if value is not None and str(value).strip():
            return str(value).strip()
    return ""


def _words(value: Any, name: str, split: Callable[[str], list[str]]) -> list[str]:
    words = split(value) if isinstance(value, str) else value or []
    if not isinstance(words, list) or any(isinstance(word, dict | list) for word in words):
        raise ValueError(f"Its {name} must be a list of words.")
    return [str(word).strip() for word in words if str(word or "").strip()]


def _options(value: Any) -> list[str]:
    """From a mapping, a list or lines, whether of `Name=value` or of `-o` arguments."""
    if isinstance(value, dict):
        spelled = {"True": "yes", "False": "no"}
        return [f"{name}={spelled.get(text := _text(value, name), text)}" for name in value]
    words = [
        word
        for line in _words(value, "extraOptions", str.splitlines)
        for word in (shlex.split(line) if line.startswith("-o") else [line])
    ]
    return [word.removeprefix("-o") for word in words if word != "-o"]


def _entry(raw: Any, number: int) -> Entry:
    item, label = _by_key(raw), f"entry {number}"
    try:
        label = _text(item, "alias", "label", "id", "host") or label
        if not (login := _text(item, "host")):
            raise ValueError("It has no host.")
        user, host = split_login(login)
        transport = _text(item, "transport").lower()
        fields = {
            "host": host,
            "port": _text(item, "port") or None,
            "user": _text(item, "user") or user,
            "identity": _text(item, "identityfile", "keypath") or None,
            "tags": _words(item.get("tags"), "tags", comma_separated),
            "description": _text(item, "description"),
            "transport": _TRANSPORTS.get(transport, transport),
            "options": _options(item.get("extraoptions")),
        }
        return Entry(label, fields, str(item["password"]) if _text(item, "password") else None)
    except (ValueError, InputError) as error:
        return Entry(label, {}, problem=str(error))


def entries(path: Path, text: str) -> list[Entry]:
    try:
        return _entries(path, text)
    except InputError:
        if cause := next((cause for sign, cause in _ANSIBLES_OWN.items() if re.search(sign, text)), None):
            raise InputError(f"{path} {cause}. {_FROM_ANSIBLE}") from None
        raise


def _entries(path: Path, text: str) -> list[Entry]:
    if ansible.is_inventory(whole := _document(path, text)):
        return ansible.entries(whole)
    document = _by_key(whole)
    if "profiles" in document and str(document.get("version", 1)) not in ("1", "1.0"):
        raise InputError(f"{path} is not version 1 of the profiles format, the only one that Farhand reads.")
    holders = [(document, "profiles")]
    holders += [(_by_key(document.get(section.replace("-", ""))), key) for section, key in _LISTS]
    lists = [holder[key] or [] for holder, key in holders if key in holder]
    if not lists or not all(isinstance(each, list) for each in lists):
        raise InputError(
            f"{path} holds no list of servers. Farhand reads an ssh config, YAML with "
            f"remote-servers.servers or ssh-connections.connections, and JSON with profiles. {_FROM_ANSIBLE}"
        )
    return [_entry(raw, number) for number, raw in enumerate((raw for each in lists for raw in each), 1)]
