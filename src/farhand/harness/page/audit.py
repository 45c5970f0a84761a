"""The audit log, as the page shows it."""

import asyncio
from typing import Any

from pydantic import PositiveInt

from farhand.harness.wire import Call, Method
from farhand.text import visible

RECORDS = 200


async def recent_records(
    call: Call, search: str = "", limit: PositiveInt = RECORDS, labels: dict[str, str] | None = None
) -> list[dict[str, Any]]:
    """Newest first. `labels` are the page's own words for what a record says, which are searched too."""
    # A long log must not hold up the model's calls.
    records = await asyncio.to_thread(call.client.audit, limit, search=search, labels=labels)
    return [
        {
            name: visible(value, keep="\n\t") if isinstance(value, str) else value
            for name, value in record.model_dump(mode="json").items()
        }
        | {"approved": record.was_approved}
        for record in reversed(records)
    ]


METHODS: dict[str, Method] = {"audit": recent_records}
