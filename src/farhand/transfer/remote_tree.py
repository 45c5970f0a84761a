"""The near side of `tree.sh`: each question to a server takes one round trip, however many files it names."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from farhand import limits
from farhand.errors import CopyError
from farhand.host import payloads
from farhand.host.capture import Tail
from farhand.host.protocol import Command, Host, Stream
from farhand.transfer import scripts
from farhand.transfer.ends import End
from farhand.transfer.excludes import Excludes
from farhand.transfer.members import CHUNK, Member, confined, key_of, listed, partial_name
from farhand.transfer.outcome import PAYLOAD
from farhand.transfer.scripts import call, calls
from farhand.transfer.trees import Checksums, Inquiry, UnseenError

_ANSWER_BYTES = 256 * limits.MIB
"""A listing of some two million files."""
_FACTS = re.compile(r"([0-9a-fA-F]+) \d+ \d+ (\d+) (-?\d+) -?\d+ (\d+) (\S+) (\.(?:/.+)?)", re.DOTALL)
_DIGEST = re.compile(r"(?m)^([0-9a-f]{64}) [ *]?(.*)$")
_CHECKSUM = re.compile(r"(?m)^[0-9a-f]{40,64}\b")
_ODD = re.compile(r"[\n\r\\]")
_WILDCARD = re.compile(r"[*?\[\\]")


class RemoteTree:
    def __init__(self, host: Host, end: End) -> None:
        self._host, self._end = host, end
        self._folder, self._root = end.split()

    def _path(self, name: str) -> str:
        return scripts.path_of(self._root, name)

    async def _ask(self, questions: Sequence[Iterable[str]]) -> tuple[list[str], str]:
        """For each list of orders, what they printed; and any complaint."""
        if not questions:
            return [], ""
        stdout, stderr = bytearray(), Tail(scripts.STDERR_BYTES)

        async def take(stream: Stream, data: bytes) -> None:
            (stdout.extend if stream == "stdout" else stderr.add)(data)
            if len(stdout) > _ANSWER_BYTES:
                raise self._unseen("it has too many files")

        script = scripts.script(["answer", self._folder], "tree", "patch", "partial")
        script = f"{payloads.shell_script('farhand.changes', 'stat')}\n{script}"
        orders = [order for each in questions for order in (*each, "end_answer")]
        # In braces, orders that are cut short are not obeyed at all.
        await self._host.run(
            Command(script, "/", posix=True, bulk=True), take, stdin=scripts.encoded(["{", *orders, "}"])
        )
        *answers, _ = stdout.decode(errors="surrogateescape").split("\0")
        said = scripts.complaint(scripts.lines(stderr.text) or ["its answer makes no sense"])
        if len(answers) != len(questions):
            raise self._unseen(said)
        return answers, said

    def _unseen(self, why: str) -> UnseenError:
        return UnseenError(f"Cannot list {self._end}: {why}.")

    def _members(self, answer: str) -> Iterator[Member]:
        top = self._path("")
        for record in answer.split("//\n")[:-1]:
            if not (found := _FACTS.fullmatch(record)):
                raise self._unseen("its answer makes no sense")
            mode, size, mtime, names, inode, path = found.groups()
            name = "" if path == top else path.removeprefix(f"{top}/")
            yield listed(name, int(mode, 16), int(mtime), int(size), int(names), inode)

    async def listing(self, excludes: Excludes) -> list[Member]:
        unentered = [("-name", glob) for glob in excludes.folder_names()]
        for _ in range(2):
            tests = [word for test in unentered for word in ("-o", *test)][1:]
            [answer], said = await self._ask([[call("list", self._path(""), *tests)]])
            found = [*confined(self._members(answer), is_folder=self._end.is_folder, sender=str(self._end))]
            if found and not answer.endswith("!"):
                return found
            # What could not be read may lie in a folder that is left out.
            folders = [each.name for each in excludes.split(found)[1] if each.kind == "folder"]
            if not folders:
                break
            unentered += [("-path", _WILDCARD.sub(r"\\\g<0>", self._path(name))) for name in folders]
        raise self._unseen(said)

    async def facts(self, names: Sequence[str]) -> dict[str, Member]:
        [answer], _ = await self._ask([["need_stat", *calls(["facts"], map(self._path, names))]])
        return {each.name: each for each in self._members(answer)}

    async def digests(self, members: Sequence[Member]) -> dict[str, str]:
        together: dict[str, str] = {}
        alone, links = {}, {}
        for each in members:
            path = self._path(each.name)
            if each.kind == "symlink":
                links[each.name] = [call("readlink", path)]
            elif _ODD.search(path):
                alone[each.name] = [call("digest", path, *divmod(each.size, CHUNK))]
            else:
                together[path] = each.name
        (first, *rest), _ = await self._ask([calls(["digests"], together), *alone.values(), *links.values()])
        found = {together[path]: sha256 for sha256, path in _DIGEST.findall(first) if path in together}
        for name, answer in zip([*alone, *links], rest, strict=True):
            if digest := answer.removesuffix("\n") if name in links else _checksum(answer):
                found[name] = digest
        return found

    async def checksums(self, inquiries: Sequence[Inquiry]) -> dict[str, Checksums]:
        questions = []
        for file, block_size, blocks, wants_sha256, wants_content_id in inquiries:
            path, length = self._path(file.name), divmod(file.size, CHUNK)
            questions += [
                [call("blocks", path, block_size, blocks, self._host.login.python or "")] * bool(blocks),
                [call("digest", path, *length)] * wants_sha256,
                [call("content_id", path, *length, file.size)] * wants_content_id,
            ]
        answers, _ = await self._ask(questions)
        return {
            each.file.name: Checksums(_CHECKSUM.findall(blocks), _checksum(sha256), _checksum(content_id))
            for each, blocks, sha256, content_id in zip(inquiries, *[iter(answers)] * 3, strict=True)
        }

    async def total(self, files: Sequence[Member]) -> str:
        printing = calls(["cat"], (self._path(each.name) for each in files))
        [answer], said = await self._ask([["{ :", *printing, "} | $quick_sha256"]])
        if not (sha256 := _checksum(answer)):
            raise CopyError(f"Cannot read {self._end}: {said}.")
        return sha256

    async def veto(self, stage: str) -> bool:
        """Whether the copy with that stage is seen to have published nothing. Then it never will."""
        [answer], _ = await self._ask([[f"{call('veto', stage, partial_name(self._root))} && printf yes"]])
        return answer == "yes"

    async def salvage(self, stage: str, files: Sequence[Member]) -> "RemoteTree":
        partial = partial_name(self._root)
        pieces = (call("apply_pieces", partial, self._path(each.name), key_of(each.name)) for each in files)
        await self._ask([[call("salvage", stage, partial), *pieces]])
        inside = RemoteTree(self._host, self._end)
        inside._folder = posixpath.join(self._end.partial, PAYLOAD)
        return inside

    async def abandon(self, stage: str) -> None:
        await self._ask([[call("abandon", stage, partial_name(self._root))]])


def _checksum(answer: str) -> str | None:
    return found[0] if (found := _CHECKSUM.match(answer)) else None
