"""A server's files as they were last seen, so that a write or a search needs no look before it.

To judge a write, the gate needs its real path, and asking for that costs a round trip. But the answer is
nearly always the last one. So the operation is prepared on that, and each answer that it used becomes a
premise. The server checks a write's premises before it changes anything. A search's are checked while it
runs, and its output waits for that. If one is wrong, the operation starts again in the ordinary way.
"""

import asyncio
import errno
from collections.abc import Sequence
from typing import Any

from farhand import limits
from farhand.host.protocol import ABSENT, Command, Exit, Look, Premise, Sink, Stat, Stream, Written
from farhand.host.tasks import shielded
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place


class WrongGuessError(Exception):
    """Or there is nothing to guess from. Nothing has been done."""


class Guess:
    def __init__(self) -> None:
        self.premises: set[Premise] = set()
        self.is_confirmed = False
        """From then on, a failure is the server's own word, and not the guess's."""

    def over(self, files: Files) -> Files:
        return _GuessedFiles(files, self)


class _GuessedFiles(Files):
    def __init__(self, files: Files, guess: Guess) -> None:
        self.__dict__.update(vars(files))
        self._guess = guess

    async def look(self, place: Place) -> Look:
        return self._look(place.path)

    def _look(self, path: str) -> Look:
        if (look := self.snapshot.guess(path)) is None:
            raise WrongGuessError
        self._guess.premises.add(Premise.of(path, look))
        return look

    async def read_bytes(
        self, file: File, limit: int = limits.WHOLE_FILE_BYTES, verb: str = "read"
    ) -> tuple[Stat, bytes]:
        stat = self._look(file.place.path).stat
        if stat and stat.size == 0:
            return stat, b""
        kept = self.snapshot.kept(file.place.path)
        if not kept or kept[0] != stat or len(kept[1]) > limit:
            raise WrongGuessError
        return kept

    async def send(self, path: str, data: bytes, expect: str | None, then_look: Sequence[str]) -> Written:
        stat = self._look(path).stat
        expect = expect or (stat.version if stat else ABSENT)
        self._guess.is_confirmed = True
        try:
            return await self.host.write(path, data, expect, then_look, [*self._guess.premises])
        except OSError as error:
            self._guess.is_confirmed = error.errno != errno.ESTALE
            raise

    async def run(self, command: Command, sink: Sink, **options: Any) -> Exit:
        premises = [*self._guess.premises]
        looking = self.snapshot.look_anew([each.path for each in premises])

        async def confirm() -> None:
            looks = await looking
            if any(each != Premise.of(each.path, looks[each.path]) for each in premises):
                raise WrongGuessError
            self._guess.is_confirmed = True

        async def once_confirmed(stream: Stream, chunk: bytes) -> None:
            await shielded(confirming)
            await sink(stream, chunk)

        confirming = asyncio.create_task(confirm())
        running = asyncio.create_task(self.host.run(command, once_confirmed, **options))
        try:
            await confirming
            return await running
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
