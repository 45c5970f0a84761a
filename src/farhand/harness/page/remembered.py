"""What people have allowed for the rest of a conversation."""

from typing import Any

from farhand.gate.redaction import redact_command
from farhand.harness.wire import Call, Method
from farhand.text import visible


async def list_grants(call: Call) -> list[dict[str, Any]]:
    return [
        {
            "id": grant.id,
            "conversation": conversation,
            "kind": grant.kind,
            "what": visible(redact_command(grant.what)),
            "server": grant.alias,
            "folder": grant.folder and visible(grant.folder),
        }
        for conversation, grant in call.client.grants.list()
    ]


async def end(call: Call, grant: str) -> None:
    await call.client.grants.end(grant)


METHODS: dict[str, Method] = {"remembered.list": list_grants, "remembered.end": end}
