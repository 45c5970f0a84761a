"""Finding words anywhere in the audit log.

Parsing every line of a large log takes many seconds. So the raw text is searched first, a block at a time,
and only a line that may hold every word is parsed and looked at properly.
"""

import json
import re
from collections.abc import Iterator, Mapping

from farhand.gate import audit

Labels = Mapping[str, str]
"""What a reader is shown for `outcome.NAME`, `enforcement.NAME`, `approved` and `exit_code`."""

_STORED_AS = {"approved": "person", "exit_code": "exit_code"}


def _text_of(record: audit.Record, labels: Labels) -> str:
    marks = {
        f"outcome.{record.outcome}": True,
        f"enforcement.{record.enforcement}": True,
        "approved": record.was_approved,
        "exit_code": record.exit_code is not None,
    }
    values = record.model_dump(exclude={"version", "time"}, exclude_none=True).values()
    shown = (labels.get(mark, "") for mark, applies in marks.items() if applies)
    return "\n".join(map(str, [*values, *shown])).casefold()


def _signs_of(word: str, labels: Labels) -> list[re.Pattern[str]]:
    """The line of a record that has the word holds one of these. Joined with `|`, they are far slower."""
    in_a_value = re.escape(json.dumps(word, ensure_ascii=False)[1:-1]) + r'(?![a-z_]*":)'
    marks = (mark for mark, label in labels.items() if word in label.casefold())
    stored = (re.escape(f'"{_STORED_AS.get(mark) or mark.partition(".")[2]}"') for mark in marks)
    return [re.compile(sign) for sign in (in_a_value, *stored)]


def matching(search: str, labels: Labels) -> Iterator[audit.Record]:
    """The records that have every word, in a field or a label and in any letter case. Newest first."""
    words = search.casefold().split()
    signs = [_signs_of(word, labels) for word in words]

    def may_match(text: str) -> bool:
        return all(any(sign.search(text) for sign in each) for each in signs)

    def likely_lines(block: bytes) -> list[bytes]:
        text = block.decode(errors="replace").casefold()
        lines = zip(block.split(b"\n"), text.split("\n"), strict=True) if may_match(text) else ()
        return [line for line, folded in lines if may_match(folded)]

    for record in audit.newest_first(likely_lines):
        text = _text_of(record, labels)
        if all(word in text for word in words):
            yield record
