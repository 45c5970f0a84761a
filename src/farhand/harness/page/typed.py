"""What a person has typed in a form: reading it, keeping what was stored meanwhile, and naming its faults."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from farhand.errors import InputError, UnknownServerError
from farhand.servers.server import describe
from farhand.ssh import pasted_keys

Lists = Mapping[str, Callable[[str], list[str]]]
"""The fields of a form that hold a list, and how each is read."""


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def number(text: str) -> str | None:
    """A Chinese keyboard types full-width digits."""
    return unicodedata.normalize("NFKC", text).strip() or None


def merged(seen: list[str], typed: list[str], stored: list[str]) -> list[str]:
    """A list that was `seen` and has since been changed twice, with both sides' additions and removals."""
    kept = [entry for entry in typed if entry in stored or entry not in seen]
    return kept + [entry for entry in stored if entry not in seen and entry not in typed]


def laid_over(
    stored: dict[str, Any], edits: dict[str, Any], seen: dict[str, Any] | None, lists: Lists
) -> dict[str, Any]:
    """The form's values with these edits, which began from the values `seen`."""
    values, seen = stored | edits, seen or {}
    for name in lists.keys() & edits.keys() & seen.keys():
        texts = seen[name] or "", edits[name], stored[name] or ""
        if all(isinstance(text, str) for text in texts):
            values[name] = "\n".join(merged(*map(lists[name], texts)))
    return values


class Faults:
    """The first fault of each field. The page has a phrase for each reason, in every language."""

    def __init__(self) -> None:
        self.found: dict[str, dict[str, str]] = {}

    def add(self, field: str, reason: str, message: str) -> None:
        self.found.setdefault(field, {"reason": reason, "message": message})

    def required(self, field: str, text: str) -> str:
        """The text without the spaces round it."""
        if not text.strip():
            self.add(field, "missing", f"{field} is missing.")
        return text.strip()

    @contextmanager
    def of(self, field: str, reason: str) -> Iterator[None]:
        """A refusal in this block is a fault of that field."""
        try:
            yield
        except (InputError, UnknownServerError) as error:
            self.add(field, reason, str(error))

    @contextmanager
    def of_a_model(self) -> Iterator[None]:
        """The same for each field that a model refuses. The reason is the field's name."""
        try:
            yield
        except ValidationError as error:
            for problem in error.errors():
                field = str(problem["loc"][0]) if problem["loc"] else ""
                reason = "pastedKey" if pasted_keys.holds_key(problem["input"]) else field
                if field:
                    self.add(field, reason, describe(problem))
                elif not self.found:  # else it follows from one of those
                    raise

    def raise_any(self) -> None:
        if self.found:
            raise FaultyFormError(self.found)


class FaultyFormError(InputError):
    def __init__(self, faults: dict[str, dict[str, str]]) -> None:
        super().__init__(" ".join(fault["message"] for fault in faults.values()))
        self.faults = faults
