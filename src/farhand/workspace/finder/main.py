"""The command line: those of ripgrep's arguments that the glob and grep tools use, and its exit codes.

Of `--json` it prints what the tools read: the path, line number and text of each `match` and
`context` record.
"""

from __future__ import annotations

import binascii
import json
import os
import stat
import sys
import traceback
from typing import BinaryIO, Iterable, TextIO

from .failures import NEEDS_RIPGREP, RejectedError, UnsupportedError
from .lines import Search
from .rules import Rules, parse
from .walk import Walk

FOUND, NOTHING_FOUND, FAILED = 0, 1, 2

_SWITCHES = (
    "--no-config",
    "--files",
    "--json",
    "--null",
    "--hidden",
    "--no-ignore",
    "--sort=modified",
    "--count",
    "--with-filename",
    "--ignore-case",
    "--no-require-git",
)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _json_text(text: str) -> dict[str, str]:
    try:
        text.encode()
    except UnicodeEncodeError:
        return {"bytes": binascii.b2a_base64(text.encode("utf-8", "surrogateescape"), newline=False).decode()}
    return {"text": text}


class _Run:
    def __init__(self, arguments: list[str], stdout: BinaryIO, stderr: TextIO) -> None:
        self._stdout, self._stderr = stdout, stderr
        self._failed = False
        self._root = b""
        if arguments[-2:-1] == ["--"]:
            arguments, self._root = arguments[:-2], os.fsencode(arguments[-1])
        self._switches = {each for each in arguments if each in _SWITCHES}
        values: dict[str, list[str]] = {"--glob": [], "--regexp": [], "--context": [], "--encoding": []}
        for argument in arguments:
            name, _, value = argument.partition("=")
            if name in values:
                values[name].append(value)
            elif argument not in _SWITCHES:
                raise UnsupportedError(f"the argument {argument}")
        self._patterns = ["(?i)" * ("--ignore-case" in self._switches) + each for each in values["--regexp"]]
        self._context = int(values["--context"][-1]) if values["--context"] else 0
        self._encoding = values["--encoding"][-1] if values["--encoding"] else None
        globs = [rule for glob in values["--glob"] if (rule := parse(glob, lenient=False))]
        self._walk = Walk(
            Rules(globs),
            self._complain,
            hidden="--hidden" in self._switches,
            ignore_files="--no-ignore" not in self._switches,
            outside_git="--no-require-git" in self._switches,
        )

    def _complain(self, path: bytes, error: OSError) -> None:
        self._fail(f"{os.fsdecode(path)}: {error.strerror} (os error {error.errno})")

    def _fail(self, message: str) -> None:
        self._failed = True
        print(f"rg: {message}", file=self._stderr)

    def run(self) -> int:
        if "--files" in self._switches:
            found = self._list()
        elif self._switches & {"--json", "--count"} and len(self._patterns) == 1:
            found = self._grep(Search(self._patterns[0], self._encoding))
        else:
            raise UnsupportedError("any output but --files, --count and --json")
        return FAILED if self._failed else FOUND if found else NOTHING_FOUND

    def _files(self) -> Iterable[bytes]:
        try:
            is_folder = stat.S_ISDIR(os.stat(self._root or b".").st_mode)
        except OSError as error:
            self._complain(self._root, error)
            return []
        paths = self._walk.files(self._root) if is_folder else [self._root]
        return sorted(paths, key=_modified) if "--sort=modified" in self._switches else paths

    def _list(self) -> bool:
        end = b"\0" if "--null" in self._switches else b"\n"
        return sum(self._stdout.write(path + end) for path in self._files()) > 0

    def _grep(self, search: Search) -> bool:
        found = searched = False
        for path in self._files():
            searched, named = True, path == self._root
            try:
                if "--count" in self._switches:
                    count = sum(1 for _ in search.lines(path, named=named))
                    found |= self._stdout.write(b"%s\0%d\n" % (path, count) if count else b"") > 0
                else:
                    found |= self._print(path, search.with_context(path, self._context, named=named))
            except OSError as error:
                self._complain(path, error)
        if not (searched or self._root):
            self._fail("No files were searched, which means a filter applied that you may not expect.")
        return found

    def _print(self, path: bytes, lines: Iterable[tuple[str, int, str]]) -> bool:
        found = False
        for kind, number, line in lines:
            data = {"path": _json_text(os.fsdecode(path)), "lines": _json_text(line), "line_number": number}
            self._stdout.write(_encode({"type": kind, "data": data}).encode() + b"\n")
            found = True
        return found


def _modified(path: bytes) -> float:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return float("inf")


def run(arguments: list[str], stdout: BinaryIO, stderr: TextIO) -> int:
    try:
        return _Run(arguments, stdout, stderr).run()
    except RejectedError as error:
        print(f"rg: {error}", file=stderr)
        return FAILED
    except (UnsupportedError, RecursionError) as error:
        print(error if isinstance(error, UnsupportedError) else "a pattern nested so deeply", file=stderr)
        return NEEDS_RIPGREP


def main() -> None:
    try:
        sys.exit(run(sys.argv[1:], sys.stdout.buffer, sys.stderr))
    except Exception:
        traceback.print_exc()
        sys.exit(2)  # Python's own 1 would mean "nothing found"
