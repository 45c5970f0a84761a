"""What a driver needs of its way to the far side. That is an `ssh`, or a hop's process on its parent."""

import asyncio
from typing import Protocol


class Writer(Protocol):
    def write(self, data: bytes) -> None: ...

    def is_closing(self) -> bool: ...

    async def drain(self) -> None: ...


class Pipes(Protocol):
    address: str
    login_seconds: float
    reader: asyncio.StreamReader
    stderr: str
    """The end of what has been said there."""
    is_closed: bool

    @property
    def name(self) -> str: ...

    @property
    def writer(self) -> Writer: ...

    def take_stderr(self) -> asyncio.StreamReader:
        """For a driver whose commands write there. `stderr` is then the caller's to keep."""

    async def close(self) -> None:
        """The far side sees the end of its input, and cleans up after itself."""
