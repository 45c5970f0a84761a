"""Where each imported server came from, so that importing again knows it even after an edit."""

from typing import ClassVar

from pydantic import BaseModel, Field

from farhand import store


class Origin(BaseModel, frozen=True, defer_build=True):
    file: str
    """Empty for a pipe, since the next may bring another list."""
    label: str
    address: str

    def is_same_entry(self, other: "Origin") -> bool:
        """The file may have been moved, or the entry in it edited."""
        is_same_file = bool(self.file) and self.file == other.file
        return self.label == other.label and (is_same_file or self.address == other.address)


class Origins(store.Stored):
    file_name: ClassVar[str] = "imports.json"
    by_alias: dict[str, Origin] = Field(default_factory=dict)


def remember(origins: dict[str, Origin]) -> None:
    with Origins.editing() as state:
        state.by_alias |= origins


def drop(*aliases: str) -> None:
    if not Origins.load().by_alias.keys().isdisjoint(aliases):
        with Origins.editing() as state:
            state.by_alias = {alias: each for alias, each in state.by_alias.items() if alias not in aliases}
