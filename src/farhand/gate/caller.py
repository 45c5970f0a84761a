"""Whoever asks for an action, and how to reach the person behind them. Each front door has its own."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, Literal

from farhand.settings import Classifier

Mode = Literal["read-only", "workspace-write", "danger-full-access"]
"""From the narrowest to the widest."""
Answer = Literal["approved", "remembered", "declined", "unavailable"]


class Actor(Enum):
    PERSON = auto()
    MODEL = auto()
    """Over MCP, or behind a Python program."""
    HARNESS_MODEL = auto()
    """In the harness, whose permission modes promise on the workspace's server what they promise locally."""


@dataclass(kw_only=True)
class Caller:
    """As it stands: a model with nobody to ask, no classifier and no conversation."""

    door: ClassVar[str] = "cli"
    unavailable_advice: ClassVar[str] = "The person can run it themselves, with `farhand exec`."
    cuts_questions: ClassVar[bool] = False
    """Whether the person may be shown only the start of a question."""
    lays_out_questions: ClassVar[bool] = False
    """Whether a question is taken apart and drawn again, so that it needs its real line breaks."""
    can_remember: ClassVar[bool] = False
    """Whether the person can say yes for the rest of the conversation."""
    may_drop_questions: ClassVar[bool] = False
    """Whether a question can go unanswered without a word, so that no other call may wait for it."""

    actor: Actor = Actor.MODEL
    mode: Mode = "workspace-write"
    wider_mode: Mode | None = None
    """The mode for this one call, which the harness itself lets begin only if a person allows it."""
    workspace: str | None = None
    """The local folder, perhaps a mirror, that a person opened. The model cannot change it."""
    cwd: str | None = None
    """The local folder, perhaps a mirror, where relative paths start. The model can."""
    conversation: str = ""
    """Tells one client's conversations apart. What a person allows for one holds for no other."""
    turn: tuple[str, int] | None = None
    """A conversation and the number of its turn, where all that a turn changes is one change set."""

    @property
    def mode_of_call(self) -> Mode:
        return self.wider_mode or self.mode

    @property
    def can_ask(self) -> bool:
        """False only where it is known in advance that `ask` will find nobody."""
        return True

    async def ask(self, question: str) -> Answer:
        return "unavailable"

    async def ask_or_remember(self, question: str, offer: str) -> Answer:
        """The same, and `remembered` if the person also allows all that `offer` describes."""
        return await self.ask(question)

    async def classify(self, classifier: Classifier, instructions: str, text: str) -> str | None:
        """A model's reply, or None if this front door has no model to ask."""
        return None

    async def progress(self, done: float, total: float | None, message: str) -> None:
        """Report how far a long call has come."""

    def record(self, entry: dict[str, Any]) -> None:
        """Add an audit record to the conversation's own log."""
