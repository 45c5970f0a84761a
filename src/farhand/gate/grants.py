"""What a person allows by saying "remember": one kind of command, named in the words that they are shown.

Those words are the grant. A later command passes if it comes to the very same words.
"""

import posixpath
import re

from farhand.gate.allowlist import as_written
from farhand.gate.findings import Unproved
from farhand.gate.programs.arguments import read
from farhand.gate.programs.catalogue import catalogue
from farhand.gate.programs.usage import parse
from farhand.gate.shell.model import BRACKET, OPEN, TILDE
from farhand.gate.wildcards import UNKNOWN, is_known


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(names.split())})[0-9.]*")


_INTERPRETER = _any_of("python pypy perl ruby node php lua sh bash dash zsh ksh Rscript julia tsx ts-node")
_TAKES_CODE = _any_of("""
    psql mysql mariadb sqlite redis-cli valkey-cli mongo mongosh duckdb clickhouse-client ipython irb R gdb
    [gmn]?awk g?sed eval source \\. exec env trap alias export declare set find xargs parallel at batch
    crontab tmux screen ssh nc ncat socat telnet vi vim nvim emacs ed ex expect tclsh osascript pwsh fish
    t?csh deno java
""")
"""As an argument or as input, so that their name says nothing of what they will do."""
_HAS_NO_SUBCOMMANDS = _any_of("""
    pytest py\\.test unittest mypy pyright flake8 pylint black isort eslint prettier tsc jest mocha rspec
    rubocop phpunit ctest shellcheck gcc g\\+\\+ cc clang rustc javac
""")
_RUNS_TARGETS = _any_of("g?make just rake ninja task gradlew? mvnw? tox nox invoke")
_RUNNERS = {
    *((name, "run") for name in ("uv", "poetry", "pipenv", "pdm", "hatch", "npm", "pnpm", "yarn", "bun")),
    *((name, "exec") for name in ("bundle", "npm", "pnpm", "yarn")),
    *(("go", "run"), ("npx",), ("bunx",), ("uvx",)),
}
_INLINE_CODE = re.compile(r"-[ce]|--(eval|exec|execute|command)(=.*)?", re.DOTALL)
_SUBCOMMAND = re.compile(r"[A-Za-z][\w:-]*")
_UNCLEAR = re.compile(f"[\\s`{OPEN}-{BRACKET}]")
_URL = re.compile(r"(https?://)?((?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::[0-9]+)?)([/?]\S*)?", re.IGNORECASE)

_WORDINGS = {
    "any-arguments": "`{}` with any arguments",
    "any-options": "`{}` with any options",
    "no-subcommand": "`{}` with any arguments that do not start with a subcommand",
    "further-arguments": "`{}` with any further arguments",
    "get": "a plain GET from {}",
}

_PLAIN_GET = {
    "curl": r"""-sSfLiIvk46 -m= -o=/\/dev\/null/ -w=/(?!@)((?!%output).)*/ -X=/GET/ --silent --show-error
        --fail --location --include --head --verbose --insecure --compressed --max-time= --connect-timeout=
        +TEXT""",
    "wget": "+-O=/-/ -qS -Tt= --quiet +TEXT",
}


def grant_for(part: Unproved) -> str:
    """Empty for what cannot be remembered."""
    words = [as_written(word).replace(TILDE, "~") for word in part.words]
    if words[0] in _PLAIN_GET:
        return _origin(words)
    if "=" in words[0] or any(map(_INLINE_CODE.fullmatch, words)):
        return ""
    return _kind([], words, part)


def taken_apart(grant: str) -> tuple[str, str]:
    """The name of its wording, and the command or the origin in it: enough to say it in another language."""
    for name, wording in _WORDINGS.items():
        before, after = wording.split("{}")
        if grant.startswith(before) and grant.endswith(after):
            return name, grant.removeprefix(before).removesuffix(after)
    raise ValueError(grant)


def _kind(before: list[str], words: list[str], part: Unproved) -> str:
    """Of `words`, which the words `before` run."""
    if words[0].startswith("-"):
        return ""
    name, arguments, start = posixpath.basename(words[0]), words[1:], [*before, words[0]]
    if _INTERPRETER.fullmatch(name):
        flags = next((index for index, word in enumerate(arguments) if word not in ("-u", "-B", "-m")), 0)
        return _script([*start, *arguments[:flags]], arguments[flags:], part)
    for count in (1, 0):
        if (name, *arguments[:count]) in _RUNNERS:
            return _script([*start, *arguments[:count]], arguments[count:], part)
    if _TAKES_CODE.fullmatch(name) or name in _PLAIN_GET or (part.runs_another and not before):
        return ""
    if _HAS_NO_SUBCOMMANDS.fullmatch(name):
        return _said(start, "any-arguments")
    subcommands = _subcommands(name, arguments)
    is_a_script = bool(before or "/" in words[0]) and (name,) not in catalogue().parents
    if _RUNS_TARGETS.fullmatch(name) or part.changes_named_files or not (subcommands or is_a_script):
        return _said([*start, *(each for each in arguments if not each.startswith("-"))], "any-options")
    if not subcommands:
        return _said(start, "no-subcommand")
    return _said([*start, *subcommands], "further-arguments")


def _script(before: list[str], words: list[str], part: Unproved) -> str:
    """What an interpreter or a runner is given. A path below /dev is its input."""
    if not words or words[0].startswith("/dev/"):
        return ""
    name = (posixpath.basename(words[0]),)
    usages = (usage for section in ("reads", "changes") for usage in catalogue().usages(section, name))
    return "" if any(usage.runs for usage in usages) else _kind(before, words, part)


def _subcommands(program: str, arguments: list[str]) -> list[str]:
    """The first plain word, and the next ones as long as the catalogue knows that there is a choice."""
    found: list[str] = []
    for word in arguments:
        if not _SUBCOMMAND.fullmatch(word):
            break
        found.append(word)
        if (program, *found) not in catalogue().parents:
            return found
    return []


def _said(words: list[str], wording: str) -> str:
    text = " ".join(words)
    is_plain = len(text) <= 200 and is_known(text) and not _UNCLEAR.search("".join(words))
    return _WORDINGS[wording].format(text) if is_plain else ""


def _origin(words: list[str]) -> str:
    found = read(words[1:], parse(_PLAIN_GET[words[0]]))
    if found.problem or UNKNOWN in words:
        return ""
    url = _URL.fullmatch(found.operands[0])
    return _WORDINGS["get"].format(f"{url[1] or 'http://'}{url[2]}".lower()) if url else ""
