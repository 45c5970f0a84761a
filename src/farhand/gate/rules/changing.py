"""Programs that change files. None is read-only; what matters is which paths they reach."""

import posixpath
import re

from farhand.gate.programs.arguments import Arguments, read_flags
from farhand.gate.programs.catalogue import flags_of
from farhand.gate.proof.scope import Scope
from farhand.gate.wildcards import DEEP, HOME, STAR, UNKNOWN, shown

_ON_ANOTHER_HOST = re.compile(r"[^/]*:")


def _arguments(scope: Scope, program: str, words: list[str]) -> Arguments:
    scope.doubt(f"{shown(program)} changes files")
    return read_flags(words, flags_of(program))


def remove(scope: Scope, program: str, words: list[str]) -> None:
    found = _arguments(scope, program, words)
    recursive = program == "rimraf" or found.has("-r", "-R", "--recursive")
    # `rm $flags /srv` may be recursive too.
    may_be = len(found.operands) > 1 and found.operands[0].startswith(UNKNOWN) and "--" not in words
    for path in found.operands:
        if recursive or DEEP in path or (may_be and UNKNOWN not in path):
            scope.delete_tree(path, program)
        scope.change(path)
        scope.discard(path)


def copy(scope: Scope, program: str, words: list[str]) -> None:
    found = _arguments(scope, program, words)
    sources = found.operands
    targets = found.values("-t", "--target-directory") if program not in ("rsync", "scp") else []
    if program == "install" and found.has("-d", "--directory"):
        sources, targets = [], sources
    elif not targets:
        sources, targets = (sources[:-1], sources[-1:]) if len(sources) > 1 else (sources, ["."])
    for source in sources:
        path = source.partition(":")[2] if _ON_ANOTHER_HOST.match(source) else source
        scope.read(path)
        if path and (program in ("mv", "ln") or found.has("-r", "-R", "-a", "--recursive", "--archive")):
            scope.read(f"{path}/{DEEP}/{STAR}")
        if program == "mv" or found.has("--remove-source-files"):
            scope.change(source)
    for target in targets:
        remote = program in ("rsync", "scp") and _ON_ANOTHER_HOST.match(target)
        there = scope.elsewhere() if remote else scope
        path = posixpath.join(HOME, target.partition(":")[2]) if remote else target
        if any(name.startswith("--del") for name, _ in found.flags):
            there.delete_tree(f"{path}/{DEEP}", program)
        if not path or (program == "cp" and path == "/dev/null"):
            continue
        there.change(path)
        if sources == ["/dev/null"]:
            there.discard(path)
        for source in sources:
            there.change(f"{path}/{posixpath.basename(source)}")


def set_permissions(scope: Scope, program: str, words: list[str]) -> None:
    found = _arguments(scope, program, words)
    # The first operand is the mode or the owner, unless that looked like a flag, as in `chmod -x`.
    first_is_a_path = program == "setfacl" or found.has("--reference", "-r", "-w", "-x", "-i", "-a")
    paths = found.operands if first_is_a_path else found.operands[1:]
    if not paths or not all(scope.in_workspace(path) for path in paths):
        scope.findings.risk("user-permission", f"{shown(program)} changes who may use a file")
    for path in paths:
        scope.change(path)


def dd(scope: Scope, program: str, words: list[str]) -> None:
    scope.doubt(f"{shown(program)} can write to files and disks")
    for word in words:
        name, _, path = word.partition("=")
        if name == "if":
            scope.read(path)
        elif name == "of":
            if UNKNOWN in path:
                scope.findings.risk("disk-write", "`dd` writes to a place that is not known until it runs")
            scope.write(path)
            if "if=/dev/null" in words or "if=/dev/zero" in words:
                scope.discard(path)


def tar(scope: Scope, program: str, words: list[str]) -> None:
    if words and not words[0].startswith("-"):  # `tar xf a.tar`: each letter takes its value in turn
        rest = words[1:]
        takes = flags_of(program).flags
        flags = [
            [f"-{each}", *([rest.pop(0)] if rest and takes.get(f"-{each}") else [])] for each in words[0]
        ]
        words = [*(word for flag in flags for word in flag), *rest]
    found = _arguments(scope, program, words)
    inside = scope
    for folder in found.values("-C", "--directory"):
        inside = inside.child(folders=inside.resolve(folder))
    if found.has("-x", "--extract", "--get"):
        for path in found.operands or ["."]:
            inside.change(path)
    elif not found.has("-t", "--list"):
        for archive in found.values("-f", "--file"):
            scope.write(archive)
        for path in found.operands:
            inside.read(path)
            inside.read(f"{path}/{DEEP}/{STAR}")
            if found.has("--remove-files"):
                inside.delete_tree(path, program)
