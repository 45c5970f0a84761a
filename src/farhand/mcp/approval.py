"""The gate's question as an elicitation, and the client's reply as the gate's answer."""

import mcp.types as types

from farhand.gate.caller import Answer

# An empty form would do, but some clients accept one that requires nothing without showing it to anyone.
FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Allow this once", "default": True}},
    "required": ["approve"],
}


def can_ask(capabilities: types.ClientCapabilities | None) -> bool:
    """An empty `elicitation` dates from before there were modes, and means forms."""
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def request(question: str) -> types.ElicitRequest:
    return types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=FORM))


def answer(reply: object) -> Answer:
    if not isinstance(reply, types.ElicitResult) or reply.action == "cancel":
        return "unavailable"
    approved = reply.action == "accept" and (reply.content or {}).get("approve", True) is True
    return "approved" if approved else "declined"
