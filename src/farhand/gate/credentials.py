"""Which paths hold credentials."""

import re
from fnmatch import translate

from farhand.gate.credential_files import IN_A_HOME, IN_THE_SYSTEM, PUBLIC_NAMES, SECRET_NAMES
from farhand.gate.paths import from_home, resolve
from farhand.gate.wildcards import (
    DEEP,
    HOME,
    NAME,
    ONE,
    STAR,
    UNKNOWN,
    from_glob,
    is_known,
    literal,
    may_match,
)

_HOMES = ("root", "home/?", "users/?")
_OTHER_SPELLINGS = re.compile(
    r"\A/(?:(?:usr|var|export)(?=/home\b)|(?:private/)?var(?=/root\b)|private(?=/etc\b)|system/volumes/data)(?=/)"
)
"""What BSD, Solaris, macOS and image-based Linux put before the usual path."""
_PLACES = [
    *(place.split("/") for place in IN_THE_SYSTEM.split()),
    *(f"{home}/{place}".split("/") for home in _HOMES for place in IN_A_HOME.split()),
]
# A copy of a place, as in a backup, a container's root or a service's home, is as secret as the place.
_A_PLACE = (
    "/(?:"
    + "|".join(
        re.escape(each).replace(r"/\*", "/.+").replace(r"\?", "[^/]+")
        for each in (IN_A_HOME + IN_THE_SYSTEM).split()
    )
    + r"|proc/(?:.+/)?(?:environ|mem)|etc/g?shadow[.~][^/]*"
    + r"|\.?secrets/[^.]+(?:\.(?:txt|json|ya?ml))?)\Z"
)
_SECRET_FOLDERS = tuple(f"/{each[:-2]}" for each in (IN_A_HOME + IN_THE_SYSTEM).split() if each[-1] == "*")


def _any_of(globs: str) -> str:
    return "|".join(map(translate, globs.split()))


_SECRET_NAME = _any_of(SECRET_NAMES)
_PUBLIC_NAME = _any_of(PUBLIC_NAMES)
_PUBLIC_PATH = r"""(?x)
    (?: /\.ssh/config | /\.aws/config | /pam\.d/[^/]*-password | \A/etc/ssl/certs/.*\.pem
      | /\.farhand/jobs/[^/]+/(?:log|status|pid|started) )\Z
"""
_TYPICAL_NAMES = ("id_rsa", "id_ed25519", "id_ecdsa", "server.key", "privkey.pem", "credentials", ".env")

_MARK_OF_A_COPY = r"""(?x)
    (?: [~#] | [ ]\(\d+\) | \.(?:gz|bz2|xz|zst|zip|tar|tgz|sw[op]|rpm(?:save|new|orig)|pac(?:save|new))
      | [-_. ]+(?:bak|bk|bkp|backup|old|orig|original|save|saved|copy|new|tmp|prev|disabled|dpkg|ucf)\d*
      | [-_.~]\d[\dt:]*z? )\Z
"""


def _original(name: str) -> str:
    """`name` without what an editor, a package manager or a person adds to that of a copy."""
    for _ in range(8):
        mark = re.compile(_MARK_OF_A_COPY).search(name, max(1, len(name) - 30))
        if not mark:
            break
        name = name[: mark.start()]
    return name.removeprefix("#")


def _spellings(path: str) -> list[str]:
    """`path`, and last the path of which it may be a copy."""
    original = "/".join(map(_original, path.split("/")))
    if path.endswith((".swp", ".swo")):  # vim puts a dot before a name that has none
        return [path, "/".join(original.rsplit("/.", 1)), original]
    return [path] if original == path else [path, original]


def _comparable(path: str) -> str:
    """In lower case, since some file systems ignore case."""
    return _OTHER_SPELLINGS.sub("", path.lower())


def _is_public(path: str) -> bool:
    return bool(re.search(_PUBLIC_PATH, path) or re.match(_PUBLIC_NAME, path.rpartition("/")[2]))


def _is_named_as_secret(path: str) -> bool:
    return bool(re.search(_A_PLACE, path, re.DOTALL) or re.match(_SECRET_NAME, path.rpartition("/")[2]))


def _is_hidden(name: str) -> bool:
    """`Library` counts, or any search of a home on any system would be taken to reach macOS's keychains."""
    return name[0] == "." or name == "library"


def _matches(pattern: str, name: str, *, dots: bool) -> bool:
    """A shell's wildcards pass over a leading dot; those of a program that walks folders do not."""
    if name in ("?", "*") or pattern == name:
        return True
    if name == "#":
        return pattern.isdigit() or pattern in ("self", "thread-self") or not is_known(pattern)
    return (dots or not _is_hidden(name) or pattern[0] not in (STAR, ONE, NAME)) and may_match(pattern, name)


def _reaches(parts: list[str], place: list[str], *, hidden: bool) -> bool:
    for index, part in enumerate(parts):
        if index == len(place):
            return False
        if place[index] == "*":
            return True
        if part == DEEP:
            if not hidden and any(map(_is_hidden, place[index:])):
                return False
            if place[-1] == "*":  # a search for `*.py` finds no key there, though `*` or `*.json` may
                usual = (*_TYPICAL_NAMES, "config", "key.json", "wg0.conf", "password", "token")
                return any(_matches(parts[-1], name, dots=True) for name in usual)
            return _matches(parts[-1], place[-1], dots=True)
        if not _matches(part, place[index], dots=False):
            return False
    return len(parts) == len(place)


def _may_be_secret_name(name: str, *, dots: bool) -> bool:
    # Any folder might hold a key, so a bare `*` is no evidence of one.
    specific = not is_known(name) and name.strip(STAR + ONE + NAME)
    return bool(specific) and any(_matches(name, each, dots=dots) for each in _TYPICAL_NAMES)


def is_credential(path: str, *, hidden: bool = True) -> bool:
    """Whether a resolved path, which may hold wildcards, is or could expand to a credential file.

    Without `hidden`, `DEEP` leaves out the names that begin with a dot.
    """
    path = _comparable(path)
    spellings = _spellings(path)
    if any(map(_is_public, spellings)):
        return False
    if any(map(_is_named_as_secret, spellings)):
        return True
    parts = path.split("/")[1:] or [path]
    if UNKNOWN in path:  # it could be anything, which is no evidence
        return False
    if _may_be_secret_name(parts[-1], dots=DEEP in path):
        return True
    return not is_known(path) and any(_reaches(parts, place, hidden=hidden) for place in _PLACES)


def is_login_credential(path: str) -> bool:
    """Whether a resolved path is the account's or the system's own, rather than a project's."""
    spellings = [each.split("/")[1:] for each in _spellings(_comparable(path))]
    return DEEP not in path and any(
        _reaches(parts, place, hidden=True) for parts in spellings for place in _PLACES
    )


def files_below(folder: str, include: str | None = None) -> list[str]:
    """Paths with wildcards for the files that a search of `folder` reads, given a glob for their names."""
    names = ["*"]
    if include and not include.startswith("!") and "\\" not in include:
        before, brace, rest = include.partition("{")
        choices, _, after = rest.partition("}")
        if "{" not in rest:
            names = [before + choice + after for choice in choices.split(",")] if brace else [include]
    return [f"{folder}/{DEEP}/{from_glob(name.rpartition('/')[2] or '*')}" for name in names]


def reads_credentials(
    path: str, *, recursive: bool = False, include: str | None = None, of_the_login: bool = False
) -> bool:
    """Whether reading `path`, or with `recursive` the files below it that match `include`, reaches one.

    With `of_the_login`, a project's own do not count.
    """
    path = from_home(literal(path))
    targets = files_below(path, include and literal(include)) if recursive else [path]
    return any(
        (is_credential(each) or _spellings(each.lower())[-1].endswith(_SECRET_FOLDERS))
        and (not of_the_login or is_login_credential(each))
        for target in targets
        for each in resolve(target, HOME)
    )
