"""The near side of `pty/holder.py`: one job's terminal, on a connected server."""

import asyncio
import hashlib
import json
import secrets
import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from farhand import limits
from farhand.errors import JobError, LinkLostError
from farhand.host import payloads
from farhand.host.capture import capture
from farhand.host.process import Process
from farhand.host.protocol import Command, Host, carry_on
from farhand.jobs.records import Secrets

PERSON = "person"
"""The typist, once a person has typed."""
_ANSWER_SECONDS = 30
_LEAVING_SECONDS = 2

Echo = Literal["on", "off", "own"]
"""`off` is a prompt for a password. `own` is a program that reads single keys, and shows what it likes."""


class Standing(BaseModel):
    turn: int
    """It moves on whenever anyone types."""
    typist: str
    """Whoever opened it, or typed last."""
    pieces: list[str]
    """What models have typed since the last Enter."""
    echo: Echo
    program: str
    other_user: str | None
    """Set while the typing goes to a process of another user, as after `sudo -i`."""


class Typed(BaseModel):
    typed: int | None
    """How many bytes it took. None if it no longer stood as it was seen."""
    echo: Echo


class _History(BaseModel):
    recent: str
    modes: str = ""
    """A terminal that an earlier Farhand started does not tell."""


Answer = TypeVar("Answer", bound=BaseModel)


class NoTerminalError(JobError):
    """Nothing answered at its socket."""


@dataclass(frozen=True)
class Terminal:
    host: Host
    job_id: str

    def prepare(self, typist: str) -> dict[str, str]:
        """Make its secret. Gives the variables by which the job's supervisor starts it."""
        python, secret = self._python, secrets.token_hex(16)
        with Secrets.editing() as stored:
            stored.of_job[self.job_id] = secret
        return {
            "FARHAND_TERMINAL": f"{hashlib.sha256(secret.encode()).hexdigest()} {typist}",
            "FARHAND_PYTHON": python,
            "FARHAND_LOADER": payloads.PYTHON_LOADER,
            "FARHAND_HOLDER": payloads.python_program("farhand.jobs.pty", "session", "holder").decode(),
        }

    async def look(self) -> Standing:
        return await self._ask(Standing, "look")

    async def send(self, seen: Standing, keys: str, pieces: list[str], typist: str, seconds: float) -> Typed:
        """It returns once the terminal has gone quiet, or after `seconds`."""
        request = {"seen": seen.model_dump(include={"turn", "other_user"}), "keys": keys}
        return await self._ask(Typed, "type", **request, pieces=pieces, typist=typist, seconds=seconds)

    async def attach(self, encoding: str) -> "Attachment":
        attachment = Attachment(Process(self.host, self._visit(), stdin=None), encoding)
        await attachment.process.write(self._request("attach"))
        return attachment

    @property
    def _python(self) -> str:
        if not self.host.login.python:
            raise JobError(
                f"A terminal needs Python 3.8 or newer on {self.host.name}, and the driver `auto`. "
                "Without one, use the program's non-interactive flags, or give it its answers as stdin."
            )
        return self.host.login.python

    def _visit(self) -> Command:
        words = [self._python, "-ISBc", payloads.PYTHON_LOADER, self.job_id]
        return Command(f"exec {shlex.join(words)}", "/", posix=True, on_cut=carry_on)

    def _request(self, verb: str, **fields: Any) -> bytes:
        if (secret := Secrets.load().of_job.get(self.job_id)) is None:
            raise JobError(
                f"The secret of job {self.job_id} is no longer in {Secrets.file_name}. Start another."
            )
        line = json.dumps({"secret": secret, "verb": verb, **fields}).encode() + b"\n"
        return payloads.python_program("farhand.jobs.pty", "visitor") + line

    async def _ask(self, kind: type[Answer], verb: str, **fields: Any) -> Answer:
        ran = await capture(
            self.host,
            self._visit(),
            timeout_ms=int(1000 * (fields.get("seconds", 0) + _ANSWER_SECONDS)),
            max_bytes=limits.MIB,
            stdin=self._request(verb, **fields),
        )
        if ran.timed_out:
            raise LinkLostError(f"The terminal of job {self.job_id} on {self.host.name} did not answer.")
        return _parsed(kind, bytes(ran.stdout.data))


def _parsed(kind: type[Answer], line: bytes) -> Answer:
    try:
        return kind.model_validate_json(line)
    except ValidationError:
        raise NoTerminalError("Its terminal cannot be reached.") from None


@dataclass(frozen=True)
class Attachment:
    """A person's place at a terminal. After `history`, the process's output is the terminal's own."""

    process: Process
    encoding: str

    async def history(self) -> tuple[str, bytes]:
        """What it last showed; and the first of the new output, after the modes that its program has set."""
        answer = b""
        async for stream, data in self.process:
            answer += data * (stream == "stdout")
            if b"\n" in data or len(answer) > limits.MIB:
                break
        line, _, rest = answer.partition(b"\n")
        history = _parsed(_History, line)
        recent, modes = (each.encode("latin-1", "replace") for each in (history.recent, history.modes))
        return recent.decode(self.encoding, "replace"), modes + rest

    async def type(self, keys: bytes) -> None:
        await self._send(keys.decode("latin-1"))

    async def resize(self, rows: int, columns: int) -> None:
        await self._send([rows, columns])

    async def leave(self) -> None:
        """After the last keys have arrived, unless that takes long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LEAVING_SECONDS):
                await self.process.close_input()
                await self.process.wait()

    async def _send(self, message: object) -> None:
        await self.process.write(json.dumps(message).encode() + b"\n")
