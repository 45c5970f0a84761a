"""Finding a statement that destroys data in what a database's client is given, as arguments or as input."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

# Comments and strings, as PostgreSQL and as MySQL read them. MySQL runs what is in `/*! … */`.
_NOT_CODE = (
    re.compile(r"""(?s)--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?|"[^"]*"?"""),
    re.compile(r"""(?s)(?:--\s|#)[^\n]*|/\*(?!!).*?(?:\*/|\Z)|(['"`])(?>\\.|(?!\1).)*+\1?"""),
)
_RUNS_A_STRING = re.compile(r"\b(?:g?exec|execute|prepare|sp_executesql|dblink_exec)\b", re.IGNORECASE)
_ONLY_NAMES_A_VERB = re.compile(r" ?(?:grant|show|explain(?!.*\banaly[sz]e\b))\b", re.IGNORECASE)
_DESTROYS = re.compile(
    r"""
    (?<![\w.])
    # Not the event of a trigger, a policy, a lock, a foreign key or an upsert.
    (?<!\bon\ )(?<!\bor\ )(?<!\bof\ )(?<!\bfor\ )(?<!\bdo\ )(?<!\bafter\ )(?<!\bbefore\ )(?<!\bcommit\ )
    (?: drop\ (?!default\b|not\ null\b|constraint\b)[^\s,(]+
      | (?:delete|truncate|revoke)\ [^\s,(]+
      | (?:create\ or\ )?replace\ (?:table|database|schema)\b
      | insert\ overwrite\b
      | reset\ (?:master|binary\ logs)\b
      | purge\ (?:binary|master)\ logs\b
      | (?:nologin|account\ lock|pg_drop_replication_slot|drop_chunks|\.restore)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_UPDATE = re.compile(r"(?<!\bon )\bupdate (?:\S+ ){1,4}?set\b", re.IGNORECASE)
_WHERE = re.compile(r"\bwhere\b", re.IGNORECASE)

_DESTROYING_CALL = re.compile(
    r"\b(?:drop(?:Database|Collection|User|AllUsers|Role|AllRoles)|(?:delete|destroy|drop)_all|findOneAndDelete"
    r"|delete(?:Many|One)|drop_table)\b|(?<=[.>:])(?:drop|remove|delete|destroy|truncate)(?= ?\(|!|\s*$)"
    r"|(?<=Command\(\{)\W{0,9}(?:drop|delete)\b"
)
_DESTROYING_REDIS_COMMAND = re.compile(
    r"""(?imx)
    ^[ \t"']*+ (?: flushall | flushdb | swapdb | del | unlink | getdel | hdel | ltrim | xtrim | xdel
                 | zremrangeby\w+ | (?:replicaof|slaveof)(?!\ no\b) | cluster\ (?:reset|flushslots)
                 | acl\ deluser | function\ (?:flush|delete) ) (?![\w:.-])
    | (?<=call\(['"]) (?:flushall|flushdb|del|unlink)\b  # in a Lua script
    """
)
_FLUSHES_A_CACHE = re.compile(r"(?im)^flush(?:_all|all|db)\b")


def _texts(words: Sequence[str], inputs: Iterable[str]) -> Iterator[str]:
    """Any argument may be a statement, also one attached to a flag: `-eTEXT` or `--execute=TEXT`."""
    for word in words:
        yield re.sub(r"^(?:--?[\w-]+=|-[A-Za-z]*?[ceqQ])", "", word)
    yield from sorted(inputs)


def _statements(text: str) -> Iterator[str]:
    if _RUNS_A_STRING.search(text):
        yield from " ".join(text.split()).split(";")
    for dialect in _NOT_CODE:
        code = dialect.sub(lambda found: " … " if found[0][0] in "'\"`" else " ", text)
        yield from " ".join(code.split()).split(";")


def _in_sql(words: Sequence[str], inputs: Iterable[str]) -> str | None:
    for text in _texts(words, inputs):
        for statement in _statements(text):
            if _ONLY_NAMES_A_VERB.match(statement):
                continue
            of_every_row = None if _WHERE.search(statement) else _UPDATE.search(statement)
            if found := _DESTROYS.search(statement) or of_every_row:
                return found[0]
    return None


def _in_calls(words: Sequence[str], inputs: Iterable[str]) -> str | None:
    return _first(_DESTROYING_CALL, _texts(words, inputs))


def _in_redis(words: Sequence[str], inputs: Iterable[str]) -> str | None:
    pairs = (" ".join(words[index : index + 2]) for index in range(len(words)))
    return _first(_DESTROYING_REDIS_COMMAND, [*pairs, *sorted(inputs)])


def _in_memcached(_: Sequence[str], inputs: Iterable[str]) -> str | None:
    return _first(_FLUSHES_A_CACHE, sorted(inputs))


def _first(pattern: re.Pattern[str], texts: Iterable[str]) -> str | None:
    return next((found[0].strip() for text in texts if (found := pattern.search(text))), None)


LANGUAGES: dict[str, Callable[[Sequence[str], Iterable[str]], str | None]] = {
    "SQL": _in_sql,
    "CALLS": _in_calls,
    "REDIS": _in_redis,
    "MEMCACHED": _in_memcached,
}
"""Given a program's arguments and what its input may be, each gives the words that destroy, if any do."""
