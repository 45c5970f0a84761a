"""The tick in an approval card, by which a person has their yes remembered."""

from farhand.errors import InputError
from farhand.harness.wire import Call, Method


async def remember(call: Call, conversation: str, question: str, ticked: bool | None = None) -> bool:
    """Set the tick if `ticked` is given, and say how it stands. It counts only together with a yes."""
    if (conversation, question) not in call.ticks:
        raise InputError("That question is no longer open.")
    if ticked is not None:
        call.ticks[conversation, question] = ticked
    return call.ticks[conversation, question]


METHODS: dict[str, Method] = {"approvals.remember": remember}
