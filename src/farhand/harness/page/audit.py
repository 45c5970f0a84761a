"""The audit log, as the page shows it."""

import asyncio
from typing import Any

from farhand.harness.wire import Call, Method
from farhand.text import visible

RECORDS = 200


async def recent_records(call: Call) -> list[dict[str, Any]]:
    """Newest first."""
    # A long log must not hold up the model's calls.
    records = await asyncio.to_thread(call.client.audit, RECORDS)
    return [
        {
            name: visible(value, keep="\n\t") if isinstance(value, str) else value
            for name, value in record.model_dump(mode="json").items()
        }
        | {"approved": record.was_approved}
        for record in reversed(records)
    ]


METHODS: dict[str, Method] = {"audit": recent_records}
