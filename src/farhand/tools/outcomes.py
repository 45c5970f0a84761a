"""How a command ended, on one server or on many, in words and as facts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import asdict, replace

from farhand.client.client import Client
from farhand.client.completed import Completed
from farhand.client.fleets import SkippedError
from farhand.errors import FarhandError
from farhand.gate.redaction import redact
from farhand.output.excerpt import fair_share
from farhand.text import first_names
from farhand.tools.tool import Result

WAY_OUT = "If it needs more, {} with `unconfined`, which asks the person."
_UNDECODED = "some output could not be decoded: if it is text, give remote_exec its `encoding`, such as gbk"
_ONLY_IF_SET = ("sandbox", "change_set", "checkpoint_note", "encoding_note")
_NAMED = 10

Outcome = Completed | FarhandError


def _encoding_note(ran: Completed) -> str:
    return _UNDECODED * ("\ufffd" in ran.stdout + ran.stderr)


def _facts(server: str, outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, FarhandError):
        skipped = {"skipped": True} if isinstance(outcome, SkippedError) else {}
        return {"server": server, "error": redact(str(outcome)), **skipped}
    facts = asdict(outcome) | {"encoding_note": _encoding_note(outcome)}
    del facts["excerpts"]
    return {name: value for name, value in facts.items() if value or name not in _ONLY_IF_SET}


def _stream(text: str, is_cut: bool) -> str:
    """Under a very small limit, the text has no room to say that it was cut."""
    return "[truncated]\n" * (is_cut and "[truncated: " not in text) + text.removesuffix("\n")


def _words(client: Client, ran: Outcome, to_go_on: str = "repeat it") -> str:
    if isinstance(ran, FarhandError):
        return f"[{'skipped' if isinstance(ran, SkippedError) else 'failed'}] {redact(str(ran))}"
    lines = [_stream(ran.stdout, ran.stdout_truncated)] if ran.stdout or ran.stdout_truncated else []
    lines += ["[stderr]", _stream(ran.stderr, ran.stderr_truncated)] if ran.stderr else []
    lines += [f"[{note}]"] if (note := _encoding_note(ran)) else []
    if not ran.timed_out:
        lines.append(
            f"[killed by {ran.signal}]" if ran.exit_code is None else f"[exit code: {ran.exit_code}]"
        )
    elif ran.kill_confirmed:
        lines.append("[timed out and was killed; the server confirmed the kill]")
    else:
        lines.append("[timed out; the kill was not confirmed, so it may still be running]")
    lines += filter(None, [client.commands.sandbox_note(ran.server, ran.sandbox, WAY_OUT.format(to_go_on))])
    lines += [f"[{redact(ran.checkpoint_note)}]"] if ran.checkpoint_note else []
    return "\n".join(lines)


def of_one(client: Client, ran: Completed, to_go_on: str = "repeat it") -> Result:
    return Result(_words(client, ran, to_go_on), _facts(ran.server, ran))


def of_each(client: Client, outcomes: dict[str, Outcome]) -> Result:
    """A server's failure is its own result, unless they all fail.

    The text has equal outcomes once, and the facts have each server's. Either shares one limit.
    """
    limit, alike = client.config.settings.output_max_bytes, defaultdict(list)
    for server, outcome in outcomes.items():
        alike[_likeness(outcome)].append(server)
    once = _sharing([outcomes[servers[0]] for servers in alike.values()], limit)
    sections = (
        f"== {', '.join(servers)} ==\n{_words(client, outcome)}"
        for servers, outcome in zip(alike.values(), once, strict=True)
    )
    summary = _summary(outcomes)
    text = "\n\n".join([summary, *sections])
    if not any(isinstance(each, Completed | SkippedError) for each in outcomes.values()):
        raise FarhandError(text)
    results = [*map(_facts, outcomes, _sharing([*outcomes.values()], limit))]
    return Result(text, {"summary": summary, "results": results})


def _likeness(outcome: Outcome) -> Hashable:
    if isinstance(outcome, FarhandError):
        return str(outcome)
    return replace(outcome, server=""), *(each.digest for each in outcome.excerpts)


def _sharing(outcomes: list[Outcome], limit: int) -> Iterable[Outcome]:
    sizes = [stream.size for each in outcomes if isinstance(each, Completed) for stream in each.excerpts]
    share = fair_share(sizes, limit)
    return (each.within(share) if isinstance(each, Completed) else each for each in outcomes)


def _summary(outcomes: dict[str, Outcome]) -> str:
    """As in `5 servers: 3 succeeded, 1 failed (db), 1 skipped (cache).`"""
    skipped = [server for server, each in outcomes.items() if isinstance(each, SkippedError)]
    failed = [
        server
        for server, each in outcomes.items()
        if not (each.succeeded if isinstance(each, Completed) else server in skipped)
    ]
    counts = [f"{len(outcomes) - len(failed) - len(skipped)} succeeded"]
    counts += [
        f"{len(servers)} {what} ({first_names(servers, _NAMED)})"
        for what, servers in (("failed", failed), ("skipped", skipped))
        if servers
    ]
    return f"{len(outcomes)} server{'s' * (len(outcomes) > 1)}: {', '.join(counts)}."
