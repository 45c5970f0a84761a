"""The files in `data/`, read once, when the first command is judged."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from farhand.gate.programs.usage import Usage, parse

Name = tuple[str, ...]
"""A program and its subcommands: `("git", "stash", "list")`."""


class Risk(NamedTuple):
    category: str
    does: str
    """What follows the command's name in a reason."""
    reach: str
    """`machine`; or `project`, `files` or `venv` if it stays in that."""
    pattern: list[str]
    """What follows the program's name."""


class Catalogue:
    def __init__(self) -> None:
        self.sets: dict[str, str] = {}
        self.notations: dict[str, dict[Name, list[str]]] = {
            section: defaultdict(list) for section in ("reads", "changes", "before", "anywhere", "flags")
        }
        self.risks: dict[str, list[Risk]] = defaultdict(list)
        self.as_another_user: dict[str, list[str]] = {}
        for file in sorted(files(__package__).joinpath("data").iterdir(), key=lambda each: each.name):
            self._add(tomllib.loads(file.read_text("utf-8")))
        described = (name for section in self.notations.values() for name in section)
        self.names = {name[:length] for name in described for length in range(1, len(name) + 1)}
        self.parents = {name[:-1] for name in self.names}

    def _add(self, document: dict[str, Any]) -> None:
        self.sets |= document.pop("sets", {})
        for programs, left_out in document.pop("as-another-user", {}).items():
            self.as_another_user |= dict.fromkeys(programs.split("|"), left_out.split())
        for category, tables in document.pop("risks", {}).items():
            for table in tables:
                self._add_risks(category, **table)
        for section, table in document.items():
            for key, value in table.items():
                for name in product(*_alternatives(key)):
                    self.notations[section][name] += [value] if isinstance(value, str) else value

    def _add_risks(self, category: str, does: str, unless: str = "", **by_reach: list[str]) -> None:
        for reach, notations in by_reach.items():
            for notation in notations:
                programs, *pattern = self._with_sets(f"{notation} {unless}").split()
                for program in programs.split("|"):
                    self.risks[program].append(Risk(category, does, reach, pattern))

    def usages(self, section: str, name: Name) -> Iterator[Usage]:
        for notation in self.notations[section].get(name, ()):
            yield self._parse([*self._inherited(name), notation])

    def before_subcommand(self, name: Name) -> Usage:
        return self._parse([*self._inherited(name), *self.notations["before"].get(name, ())])

    def _inherited(self, name: Name) -> list[str]:
        anywhere = self.notations["anywhere"]
        return [each for length in range(len(name)) for each in anywhere.get(name[: length + 1], ())]

    def _parse(self, notations: list[str]) -> Usage:
        return parse(self._with_sets(" ".join(notations)))

    def _with_sets(self, notation: str) -> str:
        if "$" not in notation:
            return notation
        return " ".join(self.sets[each[1:]] if each[0] == "$" else each for each in notation.split())


def _alternatives(pattern: str) -> list[list[str]]:
    return [word.split("|") for word in pattern.split()]


@cache
def catalogue() -> Catalogue:
    return Catalogue()


def flags_of(program: str) -> Usage:
    """The flags of a program that has a rule of its own."""
    return next(catalogue().usages("flags", (program,)))
