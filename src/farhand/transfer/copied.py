"""What a copy did, or would do, as facts and in words."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from farhand.errors import FarhandError
from farhand.text import first_lines, first_names, visible
from farhand.transfer.comparing import Change
from farhand.transfer.ends import Plan

_WARNINGS_SHOWN = 10
_SERVERS_NAMED = 20


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass
class Copied:
    plan: Plan
    files: int = 0
    size: int = 0
    sha256: str = ""
    """Of the files' contents one after another; so, of one file, its own. A dry run has none."""
    warnings: list[str] = field(default_factory=list)
    sent_files: int = 0
    sent_bytes: int = 0
    """The three above cover the whole copy. These two leave out what the destination had."""
    excluded: int = 0
    """The files and folders that a glob matched."""
    dry_run: bool = False
    differences: list[Change] = field(default_factory=list)

    @property
    def changes(self) -> list[tuple[str, str]]:
        """Of a dry run: `create`, `replace` or `touch`, with a path at the destination."""
        target = self.plan.target.pure
        return [
            (action, f"{target / member.name}{'/' * (member.kind == 'folder')}")
            for action, member in self.differences
        ]

    @property
    def amounts(self) -> str:
        whole = f"{counted(self.files, 'file')}, {self.size:,} bytes"
        sent = f"{counted(self.sent_files, 'file')}, {self.sent_bytes:,} bytes"
        if self.dry_run:
            words = f"{whole}. It would send {sent}."
        elif (self.sent_files, self.sent_bytes) == (self.files, self.size):
            words = f"{whole}, verified."
        else:
            words = f"{whole}, verified. Sent {sent if self.sent_files else 'nothing: all was there'}."
        return words + f" Excluded: {self.excluded:,}." * bool(self.excluded)

    @property
    def verb(self) -> str:
        return "Would copy" if self.dry_run else "Copied"

    @property
    def summary(self) -> str:
        return f"{self.verb} {self.plan.source} to {self.plan.target}: {self.amounts}"

    @property
    def listing(self) -> list[str]:
        """Those changes as lines."""
        return [f"{action:<8}{path}" for action, path in self.changes]

    @property
    def facts(self) -> dict[str, Any]:
        return self.first_facts(None)

    def first_facts(self, most_changes: int | None) -> dict[str, Any]:
        facts = {
            "source": visible(str(self.plan.source)),
            "destination": visible(str(self.plan.target)),
            "files": self.files,
            "bytes": self.size,
            "sha256": self.sha256,
            "warnings": list(map(visible, self.first_warnings)),
            "sent_files": self.sent_files,
            "sent_bytes": self.sent_bytes,
            "excluded": self.excluded,
        }
        if not self.dry_run:
            return facts
        changes = [{"action": action, "path": visible(path)} for action, path in self.changes[:most_changes]]
        return facts | {
            "dry_run": True,
            "changes": changes,
            "changes_truncated": len(changes) < len(self.differences),
        }

    @property
    def first_warnings(self) -> list[str]:
        return first_lines(self.warnings, _WARNINGS_SHOWN, "And {} more.")


def summed_up(results: Mapping[str, Copied | FarhandError], most_changes: int | None = None) -> list[str]:
    """A line for the whole, and each different outcome once with its servers. Failures are only named."""
    made = {alias: each for alias, each in results.items() if isinstance(each, Copied)}
    failed = [alias for alias in results if alias not in made]
    if not made:
        return [f"It failed on all of {counted(len(failed), 'server')}."]
    first, servers = next(iter(made.values())), defaultdict(list)
    for alias, each in made.items():
        listing = first_lines(each.listing, most_changes or len(each.differences))
        servers[each.plan.target.path, each.amounts, *listing, *each.first_warnings].append(alias)
    lines = [
        f"{first.verb} {first.plan.source} to {len(made):,} of {counted(len(results), 'server')}."
        + f" It failed on {first_names(failed, _SERVERS_NAMED)}." * bool(failed)
    ]
    for (path, amounts, *more), aliases in servers.items():
        lines += [f"{','.join(aliases)}:{path}: {amounts}", *(f"  {line}" for line in more)]
    return lines


def facts_of_each(
    results: Mapping[str, Copied | FarhandError], most_changes: int | None = None
) -> list[dict[str, Any]]:
    return [
        {
            "server": alias,
            **(each.first_facts(most_changes) if isinstance(each, Copied) else {"error": str(each)}),
        }
        for alias, each in results.items()
    ]
