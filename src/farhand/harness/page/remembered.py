"""What people have allowed for the rest of a conversation."""

from farhand.client.conversations import Grant
from farhand.gate.grants import taken_apart
from farhand.gate.redaction import redact_command
from farhand.harness.wire import Call, Method
from farhand.text import visible


def _shown(conversation: str, grant: Grant) -> dict[str, str | None]:
    kind, what = taken_apart(grant.what) if grant.kind == "command" else (grant.kind, grant.what)
    return {
        "id": grant.id,
        "conversation": conversation,
        "kind": kind,
        "what": visible(redact_command(what)),
        "server": grant.alias,
        "folder": grant.folder and visible(grant.folder),
    }


async def list_grants(call: Call) -> list[dict[str, str | None]]:
    return [_shown(*each) for each in call.client.grants.list()]


async def end(call: Call, grant: str) -> None:
    await call.client.grants.end(grant)


METHODS: dict[str, Method] = {"remembered.list": list_grants, "remembered.end": end}
