"""Calls from the bundle, as lines of JSON on our standard streams. `bundle/host/bridge.js` is the other end.

In:  {id, method, params}   {stop: id}   {cancel: id}   {answer: number, value}
Out: {id, result}   {id, error: {message, code}}   {id, event, data, question?: number}
"""

import asyncio
import itertools
import json
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from farhand.client.client import Client
from farhand.errors import FarhandError
from farhand.gate.pending import awaiting_approval
from farhand.servers.sign_ins import SignIns


class Call:
    """One call in flight, and the client that all calls share."""

    def __init__(self, wire: "Wire", number: int) -> None:
        self.client = wire.client
        self.stop = asyncio.Event()
        """Set when the bundle wants the call to wind up and still answer."""
        self.ticks = wire.ticks
        self.sign_ins = wire.sign_ins
        self._wire = wire
        self._number = number

    def notify(self, event: str, data: Any) -> None:
        self._wire.send({"id": self._number, "event": event, "data": data})

    async def request(self, event: str, data: Any) -> Any:
        """Ask the bundle something. The answer is None if it could not find out."""
        question = next(self._wire.question_numbers)
        answer = self._wire.questions[question] = asyncio.get_running_loop().create_future()
        self._wire.send({"id": self._number, "event": event, "data": data, "question": question})
        try:
            return await answer
        finally:
            del self._wire.questions[question]


Method = Callable[..., Awaitable[Any]]
"""Takes the `Call`, then the params by name."""


class Wire:
    def __init__(self, methods: Mapping[str, Method], client: Client, output: BinaryIO) -> None:
        self.client = client
        self.questions: dict[int, asyncio.Future[Any]] = {}
        self.ticks: dict[tuple[str, str], bool] = {}
        """By conversation and open question: whether the person has ticked "remember" in its card."""
        self.sign_ins = SignIns(awaiting_approval)  # the desktop tools give no input while a question is open
        self.question_numbers = itertools.count(1)
        self._methods = methods
        self._output = output
        self._calls: dict[int, tuple[Call, asyncio.Task[None]]] = {}

    def send(self, message: dict[str, Any]) -> None:
        # Blocking is the back pressure: a flood of output is read no faster than the harness takes it.
        with suppress(OSError):
            self._output.write(json.dumps(message).encode() + b"\n")
            self._output.flush()

    async def serve(self, source: BinaryIO) -> None:
        """Answer calls until the harness closes `source`."""
        loop, closed = asyncio.get_running_loop(), asyncio.Event()

        def read() -> None:  # a thread, since Windows cannot await an anonymous pipe
            try:
                for line in source:
                    loop.call_soon_threadsafe(self._receive, json.loads(line))
            finally:
                loop.call_soon_threadsafe(closed.set)

        threading.Thread(target=read, daemon=True).start()
        try:
            await closed.wait()
        finally:
            tasks = [task for _, task in self._calls.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _receive(self, message: dict[str, Any]) -> None:
        if "method" in message:
            number = message["id"]
            call = Call(self, number)
            task = asyncio.create_task(self._answer(call, **message))
            task.add_done_callback(lambda _: self._finish(number, task))
            self._calls[number] = call, task
        elif "answer" in message:
            if (answer := self.questions.get(message["answer"])) and not answer.done():
                answer.set_result(message.get("value"))
        elif found := self._calls.get(message.get("stop", 0)):
            found[0].stop.set()
        elif found := self._calls.get(message.get("cancel", 0)):
            found[1].cancel()

    def _finish(self, number: int, task: asyncio.Task[None]) -> None:
        del self._calls[number]
        if task.cancelled():
            self.send({"id": number, "error": {"message": "cancelled", "code": "FARHAND_CANCELLED"}})

    async def _answer(self, call: Call, id: int, method: str, params: dict[str, Any]) -> None:
        try:
            self.send({"id": id, "result": await self._methods[method](call, **params)})
        except FarhandError as error:
            details = {name: getattr(error, name, None) for name in ("code", "kind", "fix", "alias")}
            self.send({"id": id, "error": {"message": str(error), **details}})
        except Exception as error:
            traceback.print_exc(file=sys.stderr)
            self.send({"id": id, "error": {"message": f"Farhand failed: {error!r}", "code": "FARHAND_BUG"}})
