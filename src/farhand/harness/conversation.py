"""A conversation in the harness, as the gate's caller."""

import secrets
from dataclasses import dataclass
from typing import Any, ClassVar, get_args

from farhand.client.client import Client
from farhand.gate.caller import Actor, Answer, Caller, Mode
from farhand.harness.wire import Call
from farhand.settings import Classifier

Json = dict[str, Any]

ANSWERS: dict[str | None, Answer] = {"allowed-once": "approved", "rejected": "declined"}
"""For the harness's own words. Any other means that nobody was asked."""


@dataclass(kw_only=True)
class Conversation(Caller):
    door: ClassVar[str] = "harness"
    unavailable_advice: ClassVar[str] = (
        "A headless run, a subagent and a conversation with full access show no prompts. "
        "The person can run it themselves, or approve it from a conversation in the web page."
    )
    lays_out_questions: ClassVar[bool] = True
    can_remember: ClassVar[bool] = True

    call: Call

    async def ask(self, question: str) -> Answer:
        return ANSWERS.get(await self.call.request("ask", question), "unavailable")

    async def ask_or_remember(self, question: str, offer: str) -> Answer:
        """The harness's answer has no room for the tick, so that comes from the page by itself."""
        key, ticks = (self.conversation, question), self.call.ticks
        ticks[key] = False
        try:
            answer = await self.ask(question)
        finally:
            is_ticked = ticks.pop(key, False)
        return "remembered" if is_ticked and answer == "approved" else answer

    async def classify(self, classifier: Classifier, instructions: str, text: str) -> str | None:
        question = {
            **classifier.model_dump(),
            "instructions": instructions,
            "text": text,
            "timeout_ms": self.call.client.config.settings.classify_timeout_ms,
        }
        reply: str | None = await self.call.request("classify", question)
        return reply

    def record(self, entry: dict[str, Any]) -> None:
        self.call.notify("record", entry)


def client_for(call: Call, conversation: Json | None, tool: str, mode_of_call: object = None) -> Client:
    """The client as the model of that conversation uses it; without a conversation, as the person does.

    `mode_of_call` is the mode that the call asks for or was given. Only a wider one counts.
    """
    if conversation is None:
        return call.client.acting_for(Conversation(call=call, actor=Actor.PERSON), tool)
    modes: tuple[Mode, ...] = get_args(Mode)
    mode: Mode = conversation.get("mode") or "read-only"  # a profile may lack the service that knows
    caller = Conversation(
        call=call,
        actor=Actor.HARNESS_MODEL,
        mode=mode,
        wider_mode=next((each for each in modes[modes.index(mode) + 1 :] if each == mode_of_call), None),
        workspace=conversation.get("workspace"),
        cwd=conversation.get("cwd"),
        conversation=conversation.get("id") or secrets.token_hex(8),
        turn=tuple(conversation["turn"]) if conversation.get("turn") else None,
    )
    return call.client.acting_for(caller, tool)
