"""The files that ripgrep would visit, in its order. Links are neither followed nor listed."""

from __future__ import annotations

import os
from typing import Callable, Iterator, NamedTuple

from .ignores import Ignores, above, global_excludes
from .rules import Rules


class _Folder(NamedTuple):
    shown: bytes
    """With a final slash, or empty for the working directory."""
    real: bytes
    ignores: Ignores
    entries: Iterator[os.DirEntry[bytes]]


class Walk:
    def __init__(
        self,
        globs: Rules,
        complain: Callable[[bytes, OSError], None],
        *,
        hidden: bool,
        ignore_files: bool,
        outside_git: bool,
    ) -> None:
        """With `outside_git`, a `.gitignore` applies even where there is no repository."""
        self._outermost = Ignores(in_repository=outside_git)
        self._globs = globs
        self._complain = complain
        self._hidden = hidden
        self._ignore_files = ignore_files
        self._global = global_excludes() if ignore_files else None
        self._cwd = os.path.join(os.getcwdb(), b"")

    def files(self, root: bytes) -> Iterator[bytes]:
        """The files below the folder `root`, which is empty for the working directory."""
        real = os.path.join(os.path.realpath(root), b"")
        stack = [
            self._open(
                os.path.join(root, b""),
                real,
                above(real, self._outermost) if self._ignore_files else Ignores(),
            )
        ]
        while stack:
            folder = stack[-1]
            for entry in folder.entries:
                name, is_folder = entry.name, entry.is_dir(follow_symlinks=False)
                if is_folder and self._wanted(folder, name, is_folder):
                    name += b"/"
                    stack.append(self._open(folder.shown + name, folder.real + name, folder.ignores))
                    break
                if entry.is_file(follow_symlinks=False) and self._wanted(folder, name, is_folder):
                    yield folder.shown + name
            else:
                stack.pop()

    def _open(self, shown: bytes, real: bytes, outer: Ignores) -> _Folder:
        try:
            entries = list(os.scandir(shown or b"."))
        except OSError as error:
            self._complain(shown.rstrip(b"/"), error)
            entries = []
        return _Folder(shown, real, outer.entering(real) if self._ignore_files else outer, iter(entries))

    def _wanted(self, folder: _Folder, name: bytes, is_folder: bool) -> bool:
        path = folder.shown + name
        for prefix in (b"./", self._cwd):
            path = path[len(prefix) :] if path.startswith(prefix) else path
        asked_for = self._globs.match(path, is_folder)
        if asked_for is not None:
            return asked_for
        if self._globs.has_plain_rule and not is_folder:
            return False
        ignored = folder.ignores.match(folder.real + name, is_folder)
        if ignored is None and self._global and folder.ignores.in_repository:
            ignored = self._global.match(path, is_folder)
        return (self._hidden or not name.startswith(b".")) if ignored is None else not ignored
