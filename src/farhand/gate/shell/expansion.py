"""What words expand to, given what is known of their variables and substitutions."""

import re
from collections.abc import Callable, Iterable
from itertools import product

from farhand.gate.findings import Findings
from farhand.gate.paths import from_home
from farhand.gate.shell.model import (
    BRACKET,
    CLOSE,
    COMMA,
    OPEN,
    QUOTES,
    TILDE,
    Arithmetic,
    Part,
    Substitution,
    TooComplexError,
    Variable,
    Word,
)
from farhand.gate.wildcards import MANY, NUMBER, ONE, STAR, UNKNOWN, example_of, from_glob
from farhand.limits import COMMAND_BYTES

Values = frozenset[str]
"""Each text that something may be."""
ANYTHING: Values = frozenset({UNKNOWN})

_MOST_READINGS = 128
_BREAK = "\uf8ee"
_AS_TYPED = str.maketrans({OPEN: "{", COMMA: ",", CLOSE: "}", BRACKET: "[", TILDE: "~", QUOTES: None})
_UNGLOBBED = str.maketrans({MANY: None})
_PENDING = re.compile(f"[{OPEN}-{_BREAK}]")
_BRACES = re.compile(
    f"{OPEN}(?:([^{OPEN}{CLOSE}{COMMA}]*+{COMMA}[^{OPEN}{CLOSE}]*+)"
    f"|(-?[0-9]+|[A-Za-z])\\.\\.(-?[0-9]+|[A-Za-z])(?:\\.\\.-?[0-9]+)?){CLOSE}"
)


def expand(
    words: list[Word],
    values_of: Callable[[Variable | Substitution | Arithmetic], Values],
    findings: Findings,
    *,
    split: bool = True,
) -> list[list[str]]:
    """Each list of arguments that `words` may become. Without `split`, each word stays one."""
    choices: dict[object, Values] = {}
    for word in words:
        for part in word.parts:
            if not isinstance(part, str):
                choices[_key(part)] = values_of(part)
    readings_so_far = 1
    for key, values in choices.items():
        if readings_so_far * len(values) > _MOST_READINGS:
            choices[key] = frozenset({UNKNOWN + MANY if any(MANY in each for each in values) else UNKNOWN})
        readings_so_far *= len(choices[key])
    readings = []
    for picked in product(*map(sorted, choices.values())):
        findings.spend(len(words))
        chosen = dict(zip(choices, picked, strict=True))
        texts = [_joined(word.parts, chosen, split=split) for word in words]
        if sum(map(len, texts)) > 4 * COMMAND_BYTES:
            raise TooComplexError("it expands to too much text to check")
        if split:
            readings.append([field for text in texts for field in _fields(text, findings)])
        else:
            readings.append([_tilde(text).translate(_AS_TYPED).translate(_UNGLOBBED) for text in texts])
    return readings


def _key(part: Part) -> object:
    """A variable has the same value wherever one command uses it."""
    return part.name if isinstance(part, Variable) and not part.operator else id(part)


def _joined(parts: list[Part], chosen: dict[object, str], *, split: bool) -> str:
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif split and not isinstance(part, Arithmetic) and not part.quoted:
            text += _BREAK.join(split_words(from_glob(chosen[_key(part)])))
        else:
            text += chosen[_key(part)]
        if len(text) > 4 * COMMAND_BYTES:
            break
    return text


def split_words(value: str) -> list[str]:
    """A value split at blanks. Text that is not known may hold more of them."""
    return [each + MANY if example_of(each) is None else each for each in re.split(r"[ \t\n]+", value)]


def _fields(text: str, findings: Findings) -> Iterable[str]:
    if not _PENDING.search(text):
        return [text] if text else []
    fields = [field for each in _braces(text, findings) for field in each.split(_BREAK) if field]
    return [_brackets(_tilde(field)).translate(_AS_TYPED) for field in fields]


def _braces(text: str, findings: Findings) -> list[str]:
    done, pending = [], [text]
    while pending:
        text = pending.pop()
        findings.spend(1 + len(text) // 100)
        if not (match := _BRACES.search(text)):
            if OPEN in text and COMMA in text.partition(OPEN)[2].rpartition(CLOSE)[0]:
                text = text.partition(OPEN)[0] + UNKNOWN + MANY
            done.append(text)
            continue
        if match[1]:
            choices = match[1].split(COMMA)
        else:  # the two ends of a range, and something for all between them
            choices = [match[2], NUMBER if (match[2] + match[3]).isdigit() else ONE + MANY, match[3]]
        pending += [text[: match.start()] + choice + text[match.end() :] for choice in reversed(choices)]
    return done


def _tilde(text: str) -> str:
    if text.startswith(TILDE):
        return from_home("~" + text[1:])
    name, assigns, value = text.partition("=" + TILDE)
    return f"{name}={from_home('~' + value)}" if assigns and name.isidentifier() else text


def _brackets(text: str) -> str:
    if BRACKET not in text:
        return text
    parts = text.split("/")
    for index, part in enumerate(parts):
        start, end = part.find(BRACKET), part.rfind("]")
        if 0 <= start < end - 1:
            parts[index] = part[:start] + (ONE if part.count("]") == 1 else STAR) + MANY + part[end + 1 :]
    return "/".join(parts)
