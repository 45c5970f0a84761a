"""What a conversation needs of Python: a command without its secrets, and the "remember" tick."""

from farhand.errors import InputError
from farhand.gate.redaction import redact_command
from farhand.harness.wire import Call, Method
from farhand.text import visible


async def masked(_: Call, command: str) -> str:
    return visible(redact_command(command), keep="\n\t")


async def remember(call: Call, conversation: str, question: str, ticked: bool | None = None) -> bool:
    """Set the tick if `ticked` is given, and say how it stands. It counts only together with a yes."""
    if (conversation, question) not in call.ticks:
        raise InputError("That question is no longer open.")
    if ticked is not None:
        call.ticks[conversation, question] = ticked
    return call.ticks[conversation, question]


METHODS: dict[str, Method] = {"commands.masked": masked, "approvals.remember": remember}
