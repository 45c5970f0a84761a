"""The calls in progress. Each is a task of its own, which may outlive the request that began it.

Since revision 2026-07-28 a server asks by answering the request with its question, and the client
sends the request again with the reply. The call is not run again: it stays suspended inside the gate,
under a random ticket, and the retry wakes it. So a reply can only ever approve the action that was
shown, and only once.
"""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

import mcp.types as types

from farhand.errors import RefusedError
from farhand.mcp import approval
from farhand.mcp.caller import HEARTBEAT_SECONDS, McpCaller, Request

ANSWER_SECONDS = 600.0
"""A client that drops a question says nothing, so a suspended call has to end by itself."""
_QUESTION = "approval"

Reply = types.CallToolResult | types.InputRequiredResult
Work = Callable[[McpCaller, str, dict[str, Any]], Coroutine[Any, Any, types.CallToolResult]]


class _Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    caller: McpCaller
    task: asyncio.Task[types.CallToolResult]


class Calls:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._tasks: set[asyncio.Task[types.CallToolResult]] = set()
        self._suspended: dict[str, _Call] = {}

    async def serve(self, request: Request, params: types.CallToolRequestParams) -> Reply:
        call = self._start(request, params) if params.request_state is None else self._resume(request, params)
        try:
            while not (call.task.done() or call.caller.question.done()):
                events: list[asyncio.Future[Any]] = [call.task, call.caller.question]
                happened, _ = await asyncio.wait(
                    events, timeout=HEARTBEAT_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                if not happened:
                    await call.caller.heartbeat()
        except BaseException:
            call.task.cancel()
            raise
        if call.task.cancelled():
            raise RefusedError("Farhand is shutting down, and stopped the call. How far it got is unknown.")
        return call.task.result() if call.task.done() else self._suspend(call)

    async def close(self) -> None:
        """Stop every call, and wait until each has written its audit record."""
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, request: Request, params: types.CallToolRequestParams) -> _Call:
        caller, arguments = McpCaller(request=request), params.arguments or {}
        task = asyncio.create_task(self._work(caller, params.name, arguments))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return _Call(params.name, arguments, caller, task)

    def _suspend(self, call: _Call) -> types.InputRequiredResult:
        ticket = secrets.token_urlsafe()
        self._suspended[ticket] = call
        asyncio.get_running_loop().call_later(ANSWER_SECONDS, self._expire, ticket)
        question = call.caller.question.result().request
        return types.InputRequiredResult(input_requests={_QUESTION: question}, request_state=ticket)

    def _expire(self, ticket: str) -> None:
        if call := self._suspended.pop(ticket, None):
            call.task.cancel()

    def _resume(self, request: Request, params: types.CallToolRequestParams) -> _Call:
        call = self._suspended.pop(params.request_state or "", None)
        if call is None:
            raise RefusedError(
                "Not run: this approval was already used, or has expired. A new call will ask again."
            )
        if (call.name, call.arguments) != (params.name, params.arguments or {}):
            call.task.cancel()
            raise RefusedError("Not run: the person was asked about another call. A new call will ask again.")
        if reply := (params.input_responses or {}).get(_QUESTION):  # else the question goes out again
            call.caller.resume(request, approval.answer(reply))
        return call
