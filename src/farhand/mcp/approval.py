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


def _form(question: str, offer: str) -> dict[str, Any]:
    """An empty form would do, but some clients accept one that requires nothing without showing it."""
    choice = {"type": "boolean", "title": "Allow this once", "default": len(question) <= SURELY_SHOWN}
    if not choice["default"]:
        choice["description"] = "Allow it only if you have seen all of it."
    choices = {"approve": choice}
    if offer:
        title = "Remember for the rest of this connection"
        choices["remember"] = {"type": "boolean", "title": title, "description": offer, "default": False}
    return {"type": "object", "properties": choices, "required": ["approve"]}


def params(question: str, offer: str = "") -> types.ElicitRequestFormParams:
    """The offer comes last, so that it pushes none of the command out of sight."""
    message = f"{question} · Remember covers: {offer}" if offer else question
    return types.ElicitRequestFormParams(message=message, requested_schema=_form(question, offer))


def answer(reply: object) -> Answer:
    if not isinstance(reply, types.ElicitResult) or reply.action == "cancel":
        return "unavailable"
    chosen = reply.content or {}
    if reply.action != "accept" or chosen.get("approve", True) is not True:
        return "declined"
    return "remembered" if chosen.get("remember") is True else "approved"
