"""An action on its way down the road, and the words in which a person is asked about it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from farhand.client.targets import Target
from farhand.gate.caller import Caller
from farhand.gate.decision import Verdict
from farhand.gate.effects import Effect
from farhand.gate.redaction import redact, redact_command
from farhand.host.protocol import Walls
from farhand.servers.confinement import Confinement
from farhand.text import visible


class Sandbox(NamedTuple):
    """The one that is set for a command. Its verdict says whether the command is put in it."""

    planned: Walls
    confinement: Confinement
    is_tried: bool
    """Until it is, `confinement` is the best that it could be."""

    @property
    def walls(self) -> Walls | None:
        """For the driver, if it can enforce any."""
        is_useless = self.confinement.enforcement == "none"
        return None if is_useless else replace(self.planned, gaps=self.confinement.gaps)


@dataclass(frozen=True)
class Part:
    """What an action does on one server. Each part gets a record of its own."""

    name: str
    effects: tuple[Effect, ...]
    target: Target | None = None
    """None for the desktop, and for a server that is not registered."""
    folder: str | None = None
    """Where a command starts."""
    sandbox: Sandbox | None = None

    @classmethod
    def on(cls, target: Target, *effects: Effect, folder: str | None = None) -> "Part":
        return cls(target.name, effects, target, folder)

    def encoding(self, given: str | None = None) -> str:
        assert self.target
        return self.target.server.encoding_unless(given)


@dataclass(frozen=True)
class Action:
    """Only `Road.propose` makes one."""

    tool: str
    summary: str
    """The command; for another kind of action, a line that says all it does."""
    parts: Sequence[Part]
    stdin: str
    verdict: Verdict
    verdict_of: dict[str, Verdict]
    """Each part's own, by its name."""
    diff: Sequence[str] = ()
    """The lines of a file's change, for the person who is asked."""
    recorded_as: str | None = None
    """What records say in place of the summary."""
    remark: str = ""
    """For the person who is asked, after the reason."""
    justification: str = ""
    """The model's own reason for it."""

    @property
    def on_record(self) -> str:
        return self.recorded_as or self.summary

    @property
    def asks(self) -> bool:
        return self.verdict.decision == "ask"

    @property
    def is_refused(self) -> bool:
        return self.verdict.decision == "refuse"

    @property
    def servers(self) -> str:
        return visible(", ".join(part.name for part in self.parts))

    @property
    def why(self) -> str:
        reason, category = self.verdict.reason, self.verdict.category
        return visible(redact(f"{category}: {reason}" if category else reason))

    @property
    def offer(self) -> str:
        """All that the person allows if they have their yes remembered. Empty if they cannot."""
        if not (self.asks and self.verdict.remembers):
            return ""
        asking = [part for part in self.parts if part.target and self.verdict_of[part.name].remembers]
        places = (f"on {part.name} as {_user_of(part)} in {part.folder}" for part in asking)
        return visible(redact_command(f"{' and '.join(sorted(self.verdict.remembers))}, {', '.join(places)}"))

    def question(self, caller: Caller) -> str:
        """The command comes after the facts, so that nothing in it can pass for one of them."""
        facts = [
            f"Server: {self.servers}",
            *([f"Folder: {visible(self.folders)}"] if self.folders else []),
            f"Asked because: {self.why}" + f". {self.remark}" * bool(self.remark),
        ]
        shown = _in_lines if caller.lays_out_questions else visible
        given = [f"Input: {shown(redact_command(self.stdin))}"] if self.stdin else []
        command = f"{self.tool}: {shown(redact_command(self.summary))}"
        changes = [visible(line, keep="\t") for line in self.diff]
        if caller.cuts_questions:  # Claude Code wraps one paragraph, but cuts each of several lines
            return " · ".join(
                [*facts, command, *given, *([f"Diff: {' ⏎ '.join(changes)}"] if changes else [])]
            )
        facts += [f"The agent says: {visible(redact(self.justification))}"] if self.justification else []
        facts += [f"Remember covers: {self.offer}"] if caller.can_remember and self.offer else []
        given += ["\n".join(["Diff:", *changes])] if changes else []
        return " ·\n".join([*facts, *given, command])  # the harness's card joins lines

    @property
    def folders(self) -> str:
        """`/srv/app`, or where they differ `/srv/app on web; /home/me on db, cache`."""
        names = defaultdict(list)
        for part in self.parts:
            if part.folder:
                names[part.folder].append(part.name)
        if len(names) == 1:
            return next(iter(names))
        return "; ".join(f"{folder} on {', '.join(there)}" for folder, there in names.items())


def _in_lines(text: str) -> str:
    """Each break is spelled out too, for a reader that joins lines. So no line can pass for a fact either."""
    return visible(text, keep="\n\t").replace("\n", "\\n\n")


def _user_of(part: Part) -> str:
    assert part.target
    return part.target.server.as_user or part.target.server.user or "its usual user"
