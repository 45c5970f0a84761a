"""What a comparison asks of each end. `local_tree.py` and `remote_tree.py` answer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from farhand.errors import CopyError
from farhand.transfer.excludes import Excludes
from farhand.transfer.members import Member


class UnseenError(CopyError):
    """An end cannot be listed or looked at. A copy of everything may work all the same."""


class Inquiry(NamedTuple):
    """About one large file."""

    file: Member
    block_size: int
    blocks: int
    """How many, from the first."""
    wants_sha256: bool = False
    wants_content_id: bool = False


class Checksums(NamedTuple):
    """Of a file that cannot be read, there are none."""

    blocks: Sequence[str] = ()
    sha256: str | None = None
    content_id: str | None = None


class Tree(Protocol):
    async def listing(self, excludes: Excludes) -> list[Member]:
        """In the order of a copy. What an excluded folder holds may be missing."""

    async def facts(self, names: Sequence[str]) -> dict[str, Member]:
        """Of those that exist, also behind a link."""

    async def digests(self, members: Sequence[Member]) -> dict[str, str]:
        """The SHA-256 of each file and the text of each symlink, if it can be read."""

    async def checksums(self, inquiries: Sequence[Inquiry]) -> dict[str, Checksums]: ...

    async def total(self, files: Sequence[Member]) -> str:
        """The SHA-256 of their contents, one after another."""

    async def salvage(self, stage: str, files: Sequence[Member]) -> "Tree":
        """What an earlier attempt got of these files. `stage` is its stage's name, if that is known."""

    async def abandon(self, stage: str) -> None:
        """Remove that."""
