"""What can be told of the keys that a model types into a terminal. docs/live-work.md says what cannot."""

import re
from collections.abc import Sequence
from functools import partial

from farhand.gate.assessment import Assessment, assess

_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)?")
_SUBMITTING = re.compile(r"[\x00-\x02\x04-\x07\x0a-\x14\x16\x18-\x1f]")
"""Enter is not the only key that runs a line: so do Ctrl-O and Ctrl-D. Those that only erase are left out."""
_OTHER_KEY = re.compile(rf"(?![\r\x1b]){_SUBMITTING.pattern}")
"""In the middle of a line, such a key may as well do nothing."""
_END_OF_LINE = re.compile(r"(?<!\\)\r|\x03")
_RUN_OF_TEXT = re.compile(r"[^\x00-\x1f\x7f]+")
_STARTS_TRIED = 16
HIDDEN = "[not shown]"


def as_keys(text: str) -> str:
    """The Enter key sends a carriage return."""
    return text.replace("\r\n", "\r").replace("\n", "\r")


def left_pending(pieces: Sequence[str]) -> list[str]:
    """Those of the line that is not finished."""
    *finished, rest = _END_OF_LINE.split("".join(pieces))
    if not _RUN_OF_TEXT.search(rest):
        return []
    return [rest] if finished else list(pieces)


def risk_of(pieces: Sequence[str], program: str, workspace: str | None = None) -> Assessment | None:
    """The high risk that the last piece could set off: as shell commands, or as the input of `program`.

    The line may start at any piece, since an earlier one may have been a key for a program that has ended.
    A terminal that is confined to a `workspace` is taken to stand in it.
    """
    if not _SUBMITTING.search(pieces[-1]):
        return None
    starts = dict.fromkeys([*range(len(pieces))[:_STARTS_TRIED], *range(len(pieces))[-_STARTS_TRIED:]])
    is_harmless_alone = bool(re.fullmatch(r"[\w.-]+", program)) and not assess(program).risk
    judge = partial(assess, cwd=workspace, workspace=workspace)
    typed = ["".join(pieces[start:]) for start in starts]
    for text in dict.fromkeys(_edited(keys) for each in typed for keys in (each, _OTHER_KEY.sub("", each))):
        lines = (each for each in dict.fromkeys([text, *text.split("\n")]) if each.strip())
        readings = [judge(each) for each in lines]
        readings += [judge(program, stdin=text)] if is_harmless_alone else []
        if risky := next((each for each in readings if each.risk), None):
            return risky
    return None


def _edited(keys: str) -> str:
    """After the keys that erase, with a line break for each key that may run a line."""
    lines: list[str] = [""]
    for key in _SEQUENCE.sub("", keys):
        if key in "\b\x7f":
            lines[-1] = lines[-1][:-1]
        elif key == "\x17":
            lines[-1] = lines[-1].rstrip().rpartition(" ")[0] + " "
        elif key in "\x03\x15":
            lines[-1] = ""
        elif _SUBMITTING.match(key):
            lines.append("")
        else:
            lines[-1] += key
    return "\n".join(lines)


def as_far_as_echoed(keys: str, shown: str) -> str:
    """For the record: without the text that the terminal did not show, which may be a password."""
    parts = re.split(f"({_SEQUENCE.pattern})", keys)
    parts[::2] = [
        _RUN_OF_TEXT.sub(lambda run: run[0] if run[0].strip() in shown else HIDDEN, part)
        for part in parts[::2]
    ]
    return "".join(parts)
