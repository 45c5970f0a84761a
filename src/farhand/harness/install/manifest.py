"""A profile's package.json. Edits splice the text, so all that is not ours keeps its layout."""

import json
import re
from typing import NamedTuple

from farhand.harness.install.bundle import NAME

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_BUNDLES = ("dsh", "profile", "bundles")
_DEPENDENCIES = ("dependencies",)
_LOCATION = f"file:node_modules/{NAME}"


class _Item(NamedTuple):
    """A member of an object, or an element of an array, which is its own key."""

    key: object
    start: int
    value: int
    end: int


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _items(text: str, opening: int) -> list[_Item]:
    items = []
    at = _skip_space(text, opening + 1)
    while text[at] not in "]}":
        key, end = _DECODER.raw_decode(text, at)
        value = at
        if text[opening] == "{":
            value = _skip_space(text, text.index(":", end) + 1)
            end = _DECODER.raw_decode(text, value)[1]
        items.append(_Item(key, at, value, end))
        at = _skip_space(text, end)
        if text[at] == ",":
            at = _skip_space(text, at + 1)
    return items


def _opening(text: str, path: tuple[str, ...]) -> int:
    at = _skip_space(text, 0)
    for key in path:
        at = {item.key: item.value for item in _items(text, at)}[key]
    return at


def _space_before(text: str, at: int) -> str:
    return text[len(text[:at].rstrip()) : at]


def _append(text: str, path: tuple[str, ...], item: str) -> str:
    opening = _opening(text, path)
    if items := _items(text, opening):
        space = _space_before(text, items[-1].start) or (" " if ": " in text else "")
        return f"{text[: items[-1].end]},{space}{item}{text[items[-1].end :]}"
    outer = _space_before(text, _items(text, _opening(text, ()))[0].start)
    newline, indent = outer.rstrip(" \t"), outer.lstrip("\r\n")
    filled = f"{newline}{indent * (len(path) + 1)}{item}{newline}{indent * len(path)}"
    return text[: opening + 1] + filled + text[_skip_space(text, opening + 1) :]


def _remove(text: str, path: tuple[str, ...]) -> str:
    opening = _opening(text, path)
    while NAME in (keys := [item.key for item in _items(text, opening)]):
        items, index = _items(text, opening), keys.index(NAME)
        if index:
            start, end = items[index - 1].end, items[index].end
        elif len(items) > 1:
            start, end = items[0].start, items[1].start
        else:
            start, end = opening + 1, _skip_space(text, items[0].end)
        text = text[:start] + text[end:]
    return text


def bundles(text: str) -> list[str]:
    """The bundles that the profile loads. Raises ValueError for a manifest that cannot be edited."""
    match json.loads(text):
        case {"dependencies": dependencies} if not isinstance(dependencies, dict):
            raise ValueError('"dependencies" is not an object')
        case {"dsh": {"profile": {"bundles": list(listed)}}}:
            return listed
    raise ValueError("it has no list at dsh.profile.bundles")


def is_added(text: str) -> bool:
    """Whether the plugin is a dependency that pnpm fetched."""
    return bool(json.loads(text).get("dependencies", {}).get(NAME, _LOCATION) != _LOCATION)


def with_bundle(text: str) -> str:
    return text if NAME in bundles(text) else _append(text, _BUNDLES, f'"{NAME}"')


def with_plugin(text: str) -> str:
    text = with_bundle(text)
    if "dependencies" not in json.loads(text):
        text = _append(text, (), '"dependencies": {}')
    if json.loads(text)["dependencies"].get(NAME) != _LOCATION:
        text = _append(_remove(text, _DEPENDENCIES), _DEPENDENCIES, f'"{NAME}": "{_LOCATION}"')
    return text


def without_plugin(text: str) -> str:
    text = _remove(text, _BUNDLES)
    return _remove(text, _DEPENDENCIES) if "dependencies" in json.loads(text) else text
