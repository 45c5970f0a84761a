"""`grep` and `rg`: which files a search reads."""

from farhand.gate.credentials import files_below
from farhand.gate.programs.arguments import Arguments
from farhand.gate.programs.described import some_lines, touch
from farhand.gate.proof.scope import Scope
from farhand.gate.rules.common import arguments
from farhand.gate.shell.expansion import Values
from farhand.gate.wildcards import MANY, NUMBER, UNKNOWN

_KEEPS_LINES_WHOLE = {"-v", "-i", "-E", "-F", "-P", "-w", "-x", "-e"}
_RECURSES = ("-r", "-R", "--recursive", "--dereference-recursive", "-d", "--directories")
_LISTS_FILES = ("-l", "-L", "--files-with-matches", "--files-without-match")


def _paths(scope: Scope, found: Arguments) -> list[str]:
    touch(scope, found)
    # A pattern that expands to several words brings files with it.
    if found.has("-e", "-f", "--regexp", "--file") or (found.operands and MANY in found.operands[0]):
        return found.operands
    return found.operands[1:]


def _search(scope: Scope, folders: list[str], globs: list[str], *, hidden: bool) -> list[str]:
    narrowed = globs and not any(UNKNOWN in each for each in globs)
    includes: list[str | None] = [*globs] if narrowed else [None]
    paths = [path for folder in folders if folder for each in includes for path in files_below(folder, each)]
    for path in paths:
        scope.read(path, hidden=hidden)
    return paths


def grep(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = arguments(scope, program, words)
    paths = _paths(scope, found)
    for path in paths:
        scope.read(path)
    # A pattern that is not known yet could turn out to be `-re.`.
    may_recurse = "--" not in words and any(each.startswith(UNKNOWN) for each in found.operands)
    if may_recurse and not paths:
        scope.doubt("the pattern of `grep` could expand to a flag")
    if found.has(*_RECURSES) or (may_recurse and paths):
        # After an `--exclude`, a file that matches no pattern at all is searched.
        first = next((name for name, _ in found.flags if name in ("--include", "--exclude")), None)
        globs = found.values("--include") if first == "--include" else []
        paths = [*paths, *_search(scope, paths or ["."], globs, hidden=True)]
    given = {name for name, _ in found.flags}
    if paths:
        return _listed(paths) if found.has(*_LISTS_FILES) else None
    if given - _KEEPS_LINES_WHOLE == {"-c"}:
        return frozenset({NUMBER})
    return some_lines(scope.input) if given <= _KEEPS_LINES_WHOLE else None


def ripgrep(scope: Scope, program: str, words: list[str]) -> Values | None:
    found = arguments(scope, program, words)
    if found.has("--files", "--type-list"):
        return None
    paths = _paths(scope, found)
    for path in paths:
        scope.read(path)
    globs = [each for each in found.values("-g", "--glob") if not each.startswith("!")]
    # A glob that matches a hidden name brings it in.
    hidden = bool(globs) or found.has("--hidden", "-.", "-u", "--unrestricted", "--iglob")
    below = _search(scope, paths or ["."], [] if found.has("--iglob") else globs, hidden=hidden)
    return _listed([*paths, *below]) if found.has("-l", "--files-with-matches") else None


def _listed(paths: list[str]) -> Values:
    return frozenset({"", *(path + MANY for path in paths)})
