"""One tool call from an MCP client, as the gate's caller."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from farhand.gate.caller import Answer, Caller
from farhand.mcp import approval
from farhand.text import well_formed

Request = ServerRequestContext[Any]

HEARTBEAT_SECONDS = 2.0
_LEAST_STEP = 0.001
"""The protocol wants every report of progress to be higher than the last."""


class Question(NamedTuple):
    request: types.ElicitRequest
    answer: asyncio.Future[Answer]


def _future() -> asyncio.Future[Any]:
    return asyncio.get_running_loop().create_future()


@dataclass(kw_only=True)
class McpCaller(Caller):
    door: ClassVar[str] = "mcp"
    unavailable_advice: ClassVar[str] = (
        "This MCP client shows no approval prompts (elicitation), or the prompt was dismissed. The person "
        "can do it themselves with `farhand exec` or `farhand cp`, or use a client that shows prompts. To "
        "let such work through unasked, they can mark the server trusted (`farhand server edit ALIAS "
        "--trusted`) for commands that are not high-risk, or start `farhand mcp --workspace ALIAS:PATH` "
        "for writes in that folder, with `--sandbox on` for commands too."
    )
    cuts_questions: ClassVar[bool] = True
    can_remember: ClassVar[bool] = True
    may_drop_questions: ClassVar[bool] = True

    request: Request
    """The request that waits for this call now. A retry takes the place of the one before."""
    question: asyncio.Future[Question] = field(default_factory=_future)
    """Set when the only way to ask is to answer `request` with the question."""

    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    _started: float = field(default_factory=time.monotonic)
    _reported_at: float = 0.0
    _done: float = 0.0
    _total: float | None = None

    @property
    def can_ask(self) -> bool:
        return approval.can_ask(self.request.session.client_capabilities)

    async def ask(self, question: str) -> Answer:
        return await self.ask_or_remember(question, "")

    async def ask_or_remember(self, question: str, offer: str) -> Answer:
        session = self.request.session
        if not self.can_ask:
            return "unavailable"
        params = approval.params(well_formed(question), well_formed(offer))
        if not session.can_send_request:
            async with self._asking:  # a reply to a request holds one question
                asked = Question(types.ElicitRequest(params=params), _future())
                self.question.set_result(asked)
                return await asked.answer
        try:
            reply = await session.elicit_form(
                params.message, params.requested_schema, self.request.request_id
            )
        except (MCPError, ValidationError):
            return "unavailable"
        return approval.answer(reply)

    def resume(self, request: Request, answer: Answer) -> None:
        """Go on under the retry that brought the answer to `question`."""
        asked, self.question, self.request = self.question.result(), _future(), request
        asked.answer.set_result(answer)

    async def progress(self, done: float, total: float | None, message: str) -> None:
        self._done, self._total = max(done, self._done + _LEAST_STEP), total
        self._reported_at = time.monotonic()
        await self.request.session.report_progress(
            self._done, total and max(total, self._done), well_formed(message)
        )

    async def heartbeat(self) -> None:
        """Show that a call which reports nothing is alive, so that the client does not give up on it."""
        now = time.monotonic()
        if now - self._reported_at >= HEARTBEAT_SECONDS / 2:
            await self.progress(self._done, self._total, f"Still going after {now - self._started:.0f} s")
