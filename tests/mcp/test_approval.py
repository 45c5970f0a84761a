"""Asking a person through the client, with the handshake's revisions and with the current one."""

import asyncio

import pytest
from mcp.types import ClientCapabilities, ElicitResult, ErrorData, InputRequiredResult

from farhand.gate import audit
from farhand.gate.pending import approval_is_pending
from farhand.mcp import approval, calls
from tests.support.mcp import MODES, Person, call, mcp_client, refusal, text_of, wire
from tests.support.processes import wait_until

APPEND = {"server": "box", "command": "echo ran >> log"}
YES = {"approval": ElicitResult(action="accept", content={"approve": True})}


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_only_an_approved_command_runs_and_only_once(server, mode, revision):
    pending = []
    person = Person(meanwhile=lambda: pending.append(approval_is_pending()))
    async with mcp_client("box:/srv/app", person=person, mode=mode) as client:
        assert client.protocol_version == revision
        await call(client, "remote_exec", server="box", command="ls")
        assert not person.questions
        await call(client, "remote_exec", **APPEND)
        for person.action, person.content in [("decline", None), ("accept", {"approve": False})]:
            assert "the person declined" in await refusal(client, "remote_exec", **APPEND)
        person.action, person.content = "cancel", None
        assert "dismissed" in await refusal(client, "remote_exec", **APPEND)
        assert not approval_is_pending()

    assert server.local("/srv/app/log").read_text() == "ran\n"
    assert pending == [True] * 4
    assert all(part in person.questions[0] for part in ("box", "/srv/app", APPEND["command"]))
    assert [(record.door, record.stage == "person", record.outcome) for record in audit.recent(9)] == [
        ("mcp", False, "exited"),
        ("mcp", True, "exited"),
        ("mcp", False, "declined"),
        ("mcp", False, "declined"),
        ("mcp", False, "nobody-to-ask"),
    ]


@pytest.mark.parametrize("mode", MODES)
async def test_a_client_that_cannot_ask_hears_what_the_person_can_do(server, connect, outcomes, mode):
    async with connect(mode=mode) as client:
        message = await refusal(client, "remote_exec", **APPEND)
    assert all(advice in message for advice in ("farhand exec", "--trusted", "--workspace"))
    assert outcomes() == ["nobody-to-ask"]
    assert server.logins() == 0


@pytest.mark.parametrize("mode", MODES)
async def test_a_question_puts_the_command_early_and_a_long_one_starts_at_no(server, connect, mode):
    asked = []

    async def person(_context, params):
        asked.append((params.message, params.requested_schema["properties"]["approve"]["default"]))
        return ElicitResult(action="decline")

    async with connect(person=person, mode=mode) as client:
        for stdin in ("a\nb", "long " * 100):
            await refusal(client, "remote_exec", **APPEND, stdin=stdin)
    assert [default for _, default in asked] == [True, False]
    assert all(APPEND["command"] in text[: approval.SURELY_SHOWN] and "\n" not in text for text, _ in asked)


def test_the_first_revision_with_elicitation_has_no_modes(server):
    with wire("2025-06-18", elicitation={}) as client:
        client.call("remote_exec", APPEND)
        asked = client.receive("elicitation/create")
        client.send(id=asked["id"], result={"action": "accept", "content": {"approve": True}})
        assert client.receive()["result"]["structuredContent"]["exit_code"] == 0


def test_a_client_with_only_url_prompts_cannot_ask():
    declared = [{"url": {}}, {"url": {}, "form": {}}, {}, None]
    able = [approval.can_ask(ClientCapabilities(elicitation=each)) for each in declared]
    assert able == [False, True, True, False]


async def test_cancelling_a_call_withdraws_its_question(server, connect, outcomes):
    shown = asyncio.Event()

    async def undecided(*_):
        shown.set()
        await asyncio.Event().wait()

    async with connect(person=undecided, mode="legacy") as client:
        running = asyncio.create_task(client.call_tool("remote_exec", APPEND))
        await shown.wait()
        running.cancel()
        assert await asyncio.to_thread(wait_until, outcomes) == ["cancelled"]
        assert not approval_is_pending()
    assert not server.local("/srv/app/log").exists()


async def test_a_prompt_that_fails_is_no_approval(server, connect):
    async def broken(*_):
        return ErrorData(code=-32603, message="No screen")

    async with connect(person=broken, mode="legacy") as client:
        assert "nobody could be asked" in await refusal(client, "remote_exec", **APPEND)


async def send(client, arguments=APPEND, asked=None, responses=None):
    """One request of the current revision, which the client does not retry by itself."""
    retry = {"request_state": asked.request_state, "input_responses": responses} if asked else {}
    return await client.session.call_tool("remote_exec", arguments, allow_input_required=True, **retry)


async def test_an_approval_is_good_for_one_retry(server, connect, outcomes):
    async with connect(person=Person()) as client:
        asked = await send(client)
        assert approval_is_pending()
        results = await asyncio.gather(*(send(client, APPEND, asked, YES) for _ in range(2)))
        assert sorted(result.is_error for result in results) == [False, True]
        assert "already used" in text_of(await send(client, APPEND, asked, YES))
    assert server.local("/srv/app/log").read_text() == "ran\n"
    assert outcomes() == ["exited"]


async def test_an_approval_is_good_for_no_other_call(server, connect, outcomes):
    async with connect(person=Person()) as client:
        asked = await send(client)
        assert "another call" in text_of(await send(client, {**APPEND, "cwd": "/srv"}, asked, YES))
        assert (await send(client, APPEND, asked, YES)).is_error
    assert outcomes() == ["cancelled"]
    assert not list(server.disk.rglob("log"))


async def test_only_an_answer_to_the_question_counts(server, connect, outcomes):
    async with connect(person=Person()) as client:
        unasked = await client.session.call_tool(
            "remote_exec", APPEND, input_responses=YES, allow_input_required=True
        )
        assert isinstance(unasked, InputRequiredResult)
        again = await send(client, APPEND, unasked)
        assert again.input_requests == unasked.input_requests
        assert not (await send(client, APPEND, again, YES)).is_error
    assert outcomes() == ["exited"]


async def test_a_question_that_is_never_answered_expires(server, connect, outcomes, monkeypatch):
    monkeypatch.setattr(calls, "ANSWER_SECONDS", 0.01)
    async with connect(person=Person()) as client:
        asked = await send(client)
        assert await asyncio.to_thread(wait_until, outcomes) == ["cancelled"]
        assert not approval_is_pending()
        assert "expired" in text_of(await send(client, APPEND, asked, YES))
