"""What a copy leaves out: the globs of `--exclude`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from farhand.errors import InputError
from farhand.transfer.members import Member
from farhand.workspace.finder.failures import RejectedError
from farhand.workspace.finder.globs import translate

_AS_FIND_READS_IT = re.compile(r"[^/?\[\\{}]+/?")
"""A name whose only wildcard is `*`."""


class Excludes:
    def __init__(self, globs: Sequence[str], root: str = "") -> None:
        """`root` is the name of the file or folder that is copied, if it was given by name."""
        self.globs = (globs,) if isinstance(globs, str) else tuple(globs)
        self._root = root
        self._rules = [*map(_rule, self.globs)]

    def __bool__(self) -> bool:
        return bool(self.globs)

    def covers(self, name: str, *, is_folder: bool) -> bool:
        """As for rsync, a glob may start with the copied folder's own name, or match that alone."""
        whole = f"{self._root}/{name}".strip("/")
        return any(
            path and regex.fullmatch(path.encode(errors="surrogateescape"))
            for regex, is_anchored, only_folders in self._rules
            if is_folder or not only_folders
            for path in [name if is_anchored else whole]
        )

    def split(self, listing: Iterable[Member]) -> tuple[list[Member], list[Member]]:
        """What is copied, and what a glob matches. Neither has what lies in a folder that is matched."""
        copied, matched, left_out = [], [], set()
        for each in listing:
            if each.parent in left_out:
                left_out.add(each.name)
            elif self.covers(each.name, is_folder=each.kind == "folder"):
                left_out.add(each.name)
                matched.append(each)
            else:
                copied.append(each)
        return copied, matched

    def folder_names(self) -> Iterator[str]:
        """Patterns for `find -name`, so that a server need not walk all that is left out."""
        return (glob.rstrip("/") for glob in self.globs if _AS_FIND_READS_IT.fullmatch(glob))


def _rule(glob: str) -> tuple[re.Pattern[bytes], bool, bool]:
    is_anchored = glob.startswith(("/", "./"))
    body = glob.removeprefix("./").strip("/")
    try:
        if not body or "\0" in body:
            raise RejectedError("it matches no name")
        regex = translate(body if is_anchored else f"**/{body}", lenient=False)
    except (RejectedError, UnicodeError) as error:
        raise InputError(f"Cannot exclude {glob!r}: {error}.") from None
    return re.compile(regex, re.DOTALL), is_anchored, glob.endswith("/")
