"""What the harness's web page can ask of Farhand. `bundle/host/routes.js` carries the questions.

Whoever asks here is the person, signed in to the harness, so nothing waits for approval.
"""

from typing import Any

from farhand.harness.wire import Call, Method


async def answer(call: Call, method: Any, params: Any) -> Any:
    from farhand.harness.page import questions  # a headless run need not import them

    return await questions.answer(call, method, params)


METHODS: dict[str, Method] = {"page": answer}
