"""The gate's question as an elicitation, and the client's reply as the gate's answer."""

from typing import Any

import mcp.types as types

from farhand.gate.caller import Answer

SURELY_SHOWN = 240
"""Characters of a question. Claude Code shows four lines, and a terminal may have only 80 columns."""


def can_ask(capabilities: types.ClientCapabilities | None) -> bool:
    """An empty `elicitation` dates from before there were modes, and means forms."""
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def form(question: str) -> dict[str, Any]:
    """An empty form would do, but some clients accept one that requires nothing without showing it."""
    choice = {"type": "boolean", "title": "Allow this once", "default": len(question) <= SURELY_SHOWN}
    if not choice["default"]:
        choice["description"] = "Allow it only if you have seen all of it."
    return {"type": "object", "properties": {"approve": choice}, "required": ["approve"]}


def request(question: str) -> types.ElicitRequest:
    params = types.ElicitRequestFormParams(message=question, requested_schema=form(question))
    return types.ElicitRequest(params=params)


def answer(reply: object) -> Answer:
    if not isinstance(reply, types.ElicitResult) or reply.action == "cancel":
        return "unavailable"
    approved = reply.action == "accept" and (reply.content or {}).get("approve", True) is True
    return "approved" if approved else "declined"
