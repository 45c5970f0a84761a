"""Which of the bundle's calls may have the person sign in: those that they or a model have just made.

Every other call, such as a pane's or a poller's, at most waits for a sign-in that is under way.
"""

import re
from typing import Any

from farhand.errors import ConnectError, FailureKind
from farhand.harness.wire import Call, Method
from farhand.servers.sign_ins import Attendance, attended

_OF_A_CONVERSATION = {"turn", "admit", "tools.call", "bash", "search"}
_CLICKS = (
    *("folders.list", "folders.make", "folders.open", "folders.retry", "changes.preview", "changes.undo"),
    *("jobs.stop", "jobs.retry", "forwards.open", "terminals.attach"),
)
_IN_THE_PAGE = (
    "To sign in or to edit it, open Settings → Servers in the web page and click its Check. "
    "A password or a code is typed only in Farhand's dialog, never in the conversation."
)


def _is_one_check(params: dict[str, Any]) -> bool:
    """Checking every server must not open a dialog for each."""
    match params:
        case {"method": "servers.check", "params": {"aliases": [_]}}:
            return True
    return False


def _pointing_to_the_page(error: ConnectError) -> ConnectError:
    """For a model, and for the harness's own panes, which show an error with none of our buttons."""
    if error.kind == FailureKind.NOT_SIGNED_IN:
        message = f"{error} {_IN_THE_PAGE}"
    elif re.search(r"(?m)(?:`|^  )farhand ", str(error)):
        message = f"{error.alias} cannot be used yet. {_IN_THE_PAGE}\n{error}"
    else:
        return error
    return ConnectError(message, error.kind, error.fix)


def attending(name: str, method: Method) -> Method:
    async def answer(call: Call, **params: Any) -> Any:
        is_a_check = name == "page" and _is_one_check(params)
        may_ask = is_a_check or name in _OF_A_CONVERSATION or (name == "page" and params["method"] in _CLICKS)
        try:
            with attended(Attendance(call.sign_ins, may_ask), outlasts=is_a_check):
                return await method(call, **params)
        except ConnectError as error:
            if name == "page" or not (
                call.sign_ins.has_a_page and call.client.config.find(error.alias or "")
            ):
                raise
            raise _pointing_to_the_page(error) from None

    return answer
