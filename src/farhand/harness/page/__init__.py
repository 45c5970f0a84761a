"""What the harness's web page can ask of Farhand. `bundle/host/routes.js` carries its calls.

Whoever asks here is the person, signed in to the harness, so nothing waits for approval.
"""

from typing import Any

from farhand.harness.wire import Call, Method


async def answer(call: Call, method: Any, params: Any) -> Any:
    from farhand.harness.page import methods  # a headless run need not import them

    return await methods.answer(call, method, params)


METHODS: dict[str, Method] = {"page": answer}
