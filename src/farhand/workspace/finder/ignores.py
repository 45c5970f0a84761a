"""Which ignore files apply in a folder, and in what order."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import NamedTuple

from .rules import Rules, read_rules

_EXCLUDES_FILE = re.compile(rb'(?im)^\s*excludesfile\s*=\s*"?\s*(\S+?)\s*"?\s*$')
_RGIGNORE, _IGNORE, _GITIGNORE, _EXCLUDE = range(4)


def _content(*names: bytes) -> bytes:
    with suppress(OSError), open(os.path.join(*names), "rb") as file:
        return file.read()
    return b""


def global_excludes() -> Rules | None:
    home = os.path.expanduser(b"~")
    settings = os.fsencode(os.environ.get("XDG_CONFIG_HOME", "")) or os.path.join(home, b".config")
    for text in (_content(home, b".gitconfig"), _content(settings, b"git/config")):
        if found := _EXCLUDES_FILE.search(text):
            return read_rules(found[1].replace(b"~", home))
    return read_rules(os.path.join(settings, b"git/ignore"))


def _exclude_file(folder: bytes) -> bytes:
    """In a linked work tree, `.git` is a file that leads to the repository's shared folder."""
    git = folder + b".git"
    if os.path.isfile(git):
        own = _content(git).partition(b"gitdir: ")[2].strip()
        shared = own and _content(own, b"commondir").strip()
        git = os.path.join(own, shared) if shared else git
    return git + b"/info/exclude"


class _Layer(NamedTuple):
    rank: int
    start: int
    """Where, in a real path, the part that the rules speak of begins."""
    rules: Rules


class Ignores(NamedTuple):
    layers: tuple[_Layer, ...] = ()
    """The strongest first: by the kind of file, and then the deepest."""
    in_repository: bool = False

    def entering(self, folder: bytes) -> Ignores:
        """What applies inside `folder`, a real path with a final slash."""
        layers, in_repository = self.layers, self.in_repository
        files = {_RGIGNORE: folder + b".rgignore", _IGNORE: folder + b".ignore"}
        if os.path.exists(folder + b".git") or os.path.exists(folder + b".jj"):
            layers, in_repository = tuple(layer for layer in layers if layer.rank < _GITIGNORE), True
            files[_EXCLUDE] = _exclude_file(folder)
        if in_repository:
            files[_GITIGNORE] = folder + b".gitignore"
        own = [_Layer(rank, len(folder), found) for rank in files if (found := read_rules(files[rank]))]
        return Ignores(tuple(sorted([*own, *layers], key=lambda layer: layer.rank)), in_repository)

    def match(self, real: bytes, is_folder: bool) -> bool | None:
        for layer in self.layers:
            verdict = layer.rules.match(real[layer.start :], is_folder)
            if verdict is not None:
                return verdict
        return None


def above(folder: bytes, ignores: Ignores) -> Ignores:
    """What the parents of `folder`, a real path with a final slash, pass down to it."""
    for slash in re.finditer(b"/", folder[:-1]):
        ignores = ignores.entering(folder[: slash.end()])
    return ignores
