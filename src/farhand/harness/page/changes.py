"""The card that sums up what a turn changed on servers, and its Undo button."""

from typing import Any

from farhand.client.undoing import Undo
from farhand.errors import FarhandError
from farhand.harness.wire import Call, Method

_ROWS_SHOWN = 200


async def of_turn(call: Call, conversation: str, turn: int) -> dict[str, Any] | None:
    changes = call.client.changes
    if (found := changes.of_turn(conversation, turn)) is None:
        return None
    try:
        rows = await changes.diff(found.id)
    except FarhandError:  # as when its server is gone
        rows = changes.rows(found)
    return changes.facts(found, rows[:_ROWS_SHOWN]) | {"total": len(rows)}


def _shown(undo: Undo) -> dict[str, Any]:
    rows = list(map(str, undo.rows[:_ROWS_SHOWN]))
    return {"id": undo.id, "rows": rows, "total": len(undo.rows), "remarks": undo.remarks}


async def preview(call: Call, change_set: str) -> dict[str, Any]:
    return _shown(await call.client.undoing(change_set).preview())


async def undo(call: Call, change_set: str) -> dict[str, Any]:
    return _shown(await call.client.undo(change_set))


METHODS: dict[str, Method] = {"changes.turn": of_turn, "changes.preview": preview, "changes.undo": undo}
