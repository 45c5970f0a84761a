"""Whoever asks for an action, as the gate and the tools need to know them. Each front door has its own."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from farhand.settings import Classifier

Mode = Literal["read-only", "workspace-write", "danger-full-access"]
Answer = Literal["approved", "declined", "unavailable"]


@dataclass(kw_only=True)
class Caller:
    """As it stands: someone with nobody to ask, no classifier and no conversation."""

    door: ClassVar[str] = "cli"
    unavailable_advice: ClassVar[str] = "The person can run it themselves, with `farhand exec`."
    cuts_questions: ClassVar[bool] = False
    """Whether the person may be shown only the start of a question."""

    mode: Mode = "workspace-write"
    workspace: str | None = None
    """The local folder, perhaps a mirror, that a person opened. The model cannot change it."""
    cwd: str | None = None
    """The local folder, perhaps a mirror, where relative paths start. The model can."""

    async def ask(self, question: str) -> Answer:
        return "unavailable"

    async def classify(self, classifier: Classifier, instructions: str, text: str) -> str | None:
        """A model's reply, or None if this front door has no model to ask."""
        return None

    async def progress(self, done: float, total: float | None, message: str) -> None:
        """Report how far a long call has come."""

    def record(self, entry: dict[str, Any]) -> None:
        """Add an audit record to the conversation's own log."""
