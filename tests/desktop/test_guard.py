"""What must receive nothing. tests/windows runs these too."""

import asyncio
import json

from farhand import store
from farhand.gate.pending import awaiting_approval
from tests.desktop.acting import clicked, computer, path, refusal, settles

EVERY_INPUT = {
    "click": {"x": 611, "y": 403},
    "move": {"x": 611, "y": 403},
    "drag": {"path": path((611, 403), (650, 420))},
    "scroll": {"scroll_y": 100},
    "type": {"text": "hunter2"},
    "key": {"keys": "enter"},
}


async def refuses_every_input(reason, **options):
    for action, arguments in EVERY_INPUT.items():
        assert reason in await refusal(action, **arguments, **options)


async def received_nothing(window):
    """Input arrives in order, so anything that got through would come before this click."""
    await computer("click", x=700, y=450)
    settles(window.buttons, clicked(1, 700, 450))
    return window.events("wheel", "key", "text") == [] and all(
        (event["x"], event["y"]) != (611, 403) for event in window.events("motion")
    )


async def test_a_blocked_process_receives_nothing(display, configure, input_mode):
    beside = display.open("Beside", 20, 250)
    vault = display.open("Vault", 500, 250, title="Passwords")
    configure(blocked_processes=["other", "VAULT.exe"])

    await refuses_every_input("vault is in blocked_processes")
    # Both ends are allowed; only the way between them is not.
    assert "blocked_processes" in await refusal("drag", path=path((300, 400), (1200, 400), (310, 400)))

    assert beside.buttons() == []
    configure(blocked_processes=[])
    assert await received_nothing(vault)


async def test_no_input_while_an_approval_is_pending_or_in_a_read_only_conversation(target, input_mode):
    with awaiting_approval():
        await refuses_every_input("an approval is waiting")
        assert (await computer("screenshot")).jpeg
    await refuses_every_input("read-only", mode="read-only")
    assert await received_nothing(target)

    log = (store.folder() / "audit.jsonl").read_text()
    assert [json.loads(line)["outcome"] for line in log.splitlines()] == ["refused"] * 12 + ["done"]
    assert "hunter2" not in log


async def test_an_approval_that_comes_up_stops_a_drag_and_lifts_its_button(display, target):
    dragging = asyncio.create_task(refusal("drag", path=path(*[(600, 400), (610, 400)] * 100)))
    await asyncio.to_thread(settles, lambda: bool(target.buttons()), True)
    with awaiting_approval():
        assert "Stopped part of the way through" in await dragging

    settles(lambda: [event[0] for event in target.buttons()], ["press", "release"])
    assert display.held() == []


async def test_the_harnesss_own_window_is_refused(display):
    display.open("Browser", 500, 250, title="DeepSeek Harness - Browser")
    await refuses_every_input("it is the harness")
