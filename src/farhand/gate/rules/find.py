"""`find`: its tests only read, and its actions are judged on the paths that may reach them."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from farhand.gate.programs.catalogue import flags_of
from farhand.gate.proof.scope import Scope
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import DEEP, MANY, STAR, UNKNOWN, from_glob, may_be_flag, may_match, shown

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls")
_LEADING_FLAG = re.compile(r"-([HLPEXdsx]|O[0-9])")
_COMPARES_TIMES = re.compile(r"-newer[aBcm][aBcmt]")


@dataclass
class _Group:
    """What the `-name` tests so far, within one pair of parentheses, say of a file's name."""

    negated: bool = False
    names: set[str] | None = None
    """One of these matches, in the current run of tests joined by "and". None if it is not known."""
    alternatives: list[set[str] | None] = field(default_factory=list)

    def overall(self) -> set[str] | None:
        choices = [*self.alternatives, self.names]
        return None if self.negated or not all(choices) else {name for each in choices for name in each or ()}


def find(scope: Scope, program: str, words: list[str]) -> Values | None:
    rest = list(reversed(words))
    while rest and _LEADING_FLAG.fullmatch(rest[-1]):
        rest.pop()
    starts = []
    while rest and not rest[-1].startswith("-") and rest[-1] not in ("(", "!"):
        starts.append(rest.pop())
    for word in words:
        # Even as a test's value, a word that becomes several could bring an action along.
        if may_be_flag(word) and (MANY in word or word in starts):
            scope.doubt(f"{shown(program)} is given {shown(word)}, which could expand to an action")
    return _Search(scope, [each.replace(MANY, "") for each in starts] or ["."]).follow(rest)


class _Search:
    def __init__(self, scope: Scope, starts: list[str]) -> None:
        self.scope, self.starts = scope, starts
        self.groups = [_Group()]

    def follow(self, rest: list[str]) -> Values | None:
        """Take the expression from the end of `rest`, and say what is printed."""
        scope, tests = self.scope, flags_of("find").flags
        printed: set[str] = set()
        negated = False
        while rest:
            word = rest.pop()
            count = 1 if word in _WRITES or _COMPARES_TIMES.fullmatch(word) else len(tests.get(word, ()))
            value = rest.pop() if count and rest else ""
            self._narrow(word, value, negated=negated)
            negated = word in ("!", "-not") and not negated
            if word in ("-print", "-print0"):
                printed |= self._paths(self.groups[-1].names)
            elif word in ("-printf", "-ls", *_RUNS):
                printed.add(UNKNOWN)
            if word in _RUNS:
                self._run(word, rest)
            elif word in _WRITES:
                scope.write(value)
            elif word == "-delete":
                scope.doubt("`find -delete` deletes files")
                for start in self.starts:
                    scope.delete_tree(f"{start}/{DEEP}", "find")
            elif word not in (*tests, "(", ")", "!", ",") and not _COMPARES_TIMES.fullmatch(word):
                scope.doubt(f"`find` is given {shown(word)}, which is not known to be read-only")
        paths = printed or self._paths(self.groups[-1].overall())
        return frozenset({"", *(each + MANY for each in paths)})

    def _narrow(self, word: str, value: str, *, negated: bool) -> None:
        group = self.groups[-1]
        if word in ("-name", "-iname") and not negated and not re.search(f"[\\\\/{UNKNOWN}]", value):
            pattern = from_glob(value.replace(MANY, ""))
            group.names = group.names or {pattern, pattern.lower() if word == "-iname" else pattern}
        elif word in ("-o", "-or", ","):
            group.alternatives.append(group.names)
            group.names = None
        elif word == "(":
            self.groups.append(_Group(negated))
        elif word == ")" and len(self.groups) > 1:
            self.groups.pop()
            self.groups[-1].names = self.groups[-1].names or group.overall()

    def _paths(self, names: set[str] | None) -> set[str]:
        paths = set()
        for start in self.starts:
            for name in names or [STAR]:
                self.scope.findings.spend()
                paths.add(f"{start}/{DEEP}/{name}")
                own_name = posixpath.basename(start)
                if own_name not in ("", ".") and (may_match(name, own_name) or may_match(own_name, name)):
                    paths.add(start)
        return paths

    def _run(self, action: str, rest: list[str]) -> None:
        command: list[str] = []
        while rest and rest[-1] != ";" and not (rest[-1] == "+" and command[-1:] == ["{}"]):
            command.append(rest.pop())
        several = MANY if rest and rest.pop() == "+" else ""
        if any(may_be_flag(word) for word in command):
            self.scope.doubt(f"a word after `find {action}` could expand to the `;` that ends it")
        for path in sorted(self._paths(self.groups[-1].names)) if command else ():
            scope = replace(self.scope.child(), input=ANYTHING)
            if action.endswith("dir"):
                folder, name = posixpath.split(path)
                scope, path = scope.child(folders=scope.resolve(folder or ".")), f"./{name}"
            scope.run(scope, [word.replace("{}", path + several) for word in command])
