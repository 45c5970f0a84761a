"""Running a cleared command on servers, and telling the model what came of it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from farhand.errors import FarhandError, LinkLostError
from farhand.gate.clearance import Clearance
from farhand.gate.redaction import redact
from farhand.host.capture import Captured, Tail, capture
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command, from_home
from farhand.servers import config
from farhand.servers.server import Server
from farhand.tools.tool import Result


async def run_on(fleet: Fleet, clearance: Clearance, server: Server, timeout_ms: int | None) -> Captured:
    settings, action = config.load().settings, clearance.action
    with clearance.running(server.alias) as run:
        host = await fleet.host(server)
        try:
            captured = await capture(
                host,
                Command(action.command, action.cwd and from_home(host, action.cwd)),
                timeout_ms=timeout_ms or settings.exec_timeout_ms,
                max_bytes=settings.output_max_bytes,
                stdin=action.stdin.encode(errors="replace"),
            )
        except LinkLostError as error:
            raise LinkLostError(
                f"{error} How far the command got is unknown; it was not run again."
            ) from None
        run.ended(captured.exit, timed_out=captured.timed_out)
    return captured


def _facts(server: Server, captured: Captured) -> dict[str, Any]:
    return {
        "server": server.alias,
        "exit_code": captured.exit.code,
        "signal": captured.exit.signal,
        "stdout": redact(captured.stdout.text),
        "stderr": redact(captured.stderr.text),
        "stdout_truncated": captured.stdout.truncated,
        "stderr_truncated": captured.stderr.truncated,
        "timed_out": captured.timed_out,
        "kill_confirmed": captured.exit.group_ended if captured.timed_out else None,
    }


def _stream(text: str, tail: Tail) -> str:
    notice = f"[truncated: these are the last {len(tail.data)} bytes]\n" if tail.truncated else ""
    return notice + text.removesuffix("\n")


def _report(server: Server, captured: Captured) -> Result:
    facts = _facts(server, captured)
    lines = [_stream(facts["stdout"], captured.stdout)] if facts["stdout"] else []
    lines += ["[stderr]", _stream(facts["stderr"], captured.stderr)] if facts["stderr"] else []
    if not captured.timed_out:
        code, signal = captured.exit[:2]
        lines.append(f"[killed by {signal}]" if code is None else f"[exit code: {code}]")
    elif captured.exit.group_ended:
        lines.append("[timed out and was killed; the server confirmed the kill]")
    else:
        lines.append("[timed out; the kill was not confirmed, so it may still be running]")
    return Result("\n".join(lines), facts)


async def run_one(fleet: Fleet, clearance: Clearance, server: Server, timeout_ms: int | None) -> Result:
    return _report(server, await run_on(fleet, clearance, server, timeout_ms))


async def run_each(
    fleet: Fleet, clearance: Clearance, servers: Sequence[Server], timeout_ms: int | None
) -> Result:
    """In parallel. A server's failure is its own result, unless they all fail."""

    async def attempt(server: Server) -> Result:
        try:
            return await run_one(fleet, clearance, server, timeout_ms)
        except FarhandError as error:
            message = redact(str(error))
            return Result(f"[failed] {message}", {"server": server.alias, "error": message})

    results = await asyncio.gather(*map(attempt, servers))
    text = "\n\n".join(f"== {result.data['server']} ==\n{result.text}" for result in results)
    if all("error" in result.data for result in results):
        raise FarhandError(text)
    return Result(text, {"results": [result.data for result in results]})
