"""`remote_changes`: what this conversation has changed on servers, and the way back."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from farhand.client.changes import TOOL
from farhand.client.client import Client
from farhand.tools.tool import Arguments, Result, Tool

_SETS_LISTED = 20


class RemoteChanges(Arguments):
    action: Literal["list", "diff", "undo"]
    id: str | None = Field(None, description="diff, undo: a change set. Default: the latest.")


def _within(client: Client, lines: Sequence[str]) -> str:
    text, limit = "\n".join(lines), client.config.settings.output_max_bytes
    return text if len(text) <= limit else f"{text[:limit]}\n[and {len(text) - limit} more characters]"


async def remote_changes(client: Client, arguments: RemoteChanges) -> Result:
    changes, name = client.changes, arguments.id or None
    if arguments.action == "list":
        sets = changes.list(_SETS_LISTED)
        text = "\n".join(map(changes.outline, sets)) or "This conversation has no recorded changes."
        return Result(text, {"change_sets": list(map(changes.facts, sets))})
    if arguments.action == "diff":
        found = changes.get(name)
        rows = await changes.diff(found.id)
        lines = [changes.heading(found), *(line for row in rows for line in (str(row), *row.diff))]
        return Result(_within(client, lines), changes.facts(found))
    undo = await client.undo(name)
    done = (
        f"Undid {undo.undoes}. That is change set {undo.id}." if undo.id else "There is nothing to put back."
    )
    text = "\n".join([_within(client, [done, *map(str, undo.rows)]), *undo.remarks])
    return Result(text, {"id": undo.id, "undoes": undo.undoes, "remarks": list(undo.remarks)})


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=TOOL,
        description="List, diff or undo what this conversation has changed in files on servers: by writes, "
        "edits and copies and, where checkpoints are on, by commands in the workspace. undo changes nothing "
        "if a file has changed since, and can itself be undone.",
        arguments=RemoteChanges,
        handler=remote_changes,
    ),
)
