"""Signing in to a server from the page. An answer comes in through it and never goes out."""

from functools import partial
from typing import Any

from farhand.errors import ConnectError, FailureKind, InputError
from farhand.harness.wire import Call, Method
from farhand.servers.server import Server
from farhand.servers.sign_ins import Answer, Attendance, Question, SignIn, attended
from farhand.text import visible

_LONGEST_PROMPT = 2000


def _shown_question(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "about": question.about,
        "text": visible(question.text.replace("\r\n", "\n").strip()[-_LONGEST_PROMPT:], keep="\n"),
        "was_wrong": question.was_wrong,
        "may_be_stored": question.may_be_stored,
    }


def _shown(sign_in: SignIn) -> dict[str, Any]:
    return {
        "id": sign_in.id,
        "alias": visible(sign_in.server.alias),
        "address": visible(sign_in.server.address),
        "question": sign_in.question and _shown_question(sign_in.question),
    }


async def look(call: Call) -> dict[str, Any]:
    sign_ins = call.sign_ins
    current = sign_ins.look()
    return {
        "current": current and _shown(current),
        "count": len(sign_ins.open),
        "not_stored": sign_ins.not_stored and str(sign_ins.not_stored),
    }


async def start(call: Call, alias: str) -> None:
    """Lasts until the person is signed in."""
    call.sign_ins.look()
    with attended(Attendance(call.sign_ins, may_ask=True, insists=True)):
        failure = (await call.client.servers.check(alias)).failure
    if failure:
        raise ConnectError(failure.message, FailureKind(failure.kind), failure.fix)


async def _store(call: Call, server: Server, field: str, password: str) -> None:
    if call.client.servers.get(server.alias).address != server.address:
        raise InputError(f"{server.alias} has a new address, and the password was typed for the old one.")
    await call.client.servers.change(server.alias, **{field: password})


async def answer(call: Call, question: str, text: str, store: bool = False) -> None:
    server, asked = call.sign_ins.find(question)
    if store and not (asked.may_be_stored and text):
        raise InputError("Only a login's password, or sudo's, can be stored. The answer was not sent.")
    field = "sudo_password" if asked.about == "sudo" else "password"
    call.sign_ins.answer(
        question, Answer(text, partial(_store, call, server, field, text) if store else None)
    )


async def cancel(call: Call, sign_in: str | None = None) -> None:
    call.sign_ins.cancel(sign_in)


async def dismiss(call: Call) -> None:
    call.sign_ins.not_stored = None


METHODS: dict[str, Method] = {
    "signin.look": look,
    "signin.start": start,
    "signin.answer": answer,
    "signin.cancel": cancel,
    "signin.dismiss": dismiss,
}
