"""A conversation in the harness, as the gate's caller."""

from dataclasses import dataclass
from typing import Any, ClassVar

from farhand.gate.caller import Answer, Caller
from farhand.harness.wire import Call
from farhand.servers import config
from farhand.settings import Classifier


@dataclass(kw_only=True)
class Conversation(Caller):
    door: ClassVar[str] = "harness"
    unavailable_advice: ClassVar[str] = (
        "A headless run, a subagent and a conversation with full access show no prompts. "
        "The person can run it themselves, or approve it from a conversation in the web page."
    )

    call: Call

    async def ask(self, question: str) -> Answer:
        answers: dict[str, Answer] = {"allowed-once": "approved", "rejected": "declined"}
        return answers.get(await self.call.request("ask", question), "unavailable")

    async def classify(self, classifier: Classifier, instructions: str, text: str) -> str | None:
        timeout_ms = config.load().settings.classify_timeout_ms
        question = {
            **classifier.model_dump(),
            "instructions": instructions,
            "text": text,
            "timeout_ms": timeout_ms,
        }
        reply: str | None = await self.call.request("classify", question)
        return reply

    def record(self, entry: dict[str, Any]) -> None:
        self.call.notify("record", entry)
