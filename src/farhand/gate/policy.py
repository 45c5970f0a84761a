"""The gate's order of precedence, up to the point where a model or a person has to be asked."""

from typing import Literal, NamedTuple

from farhand.gate.assessment import assess
from farhand.gate.caller import Mode
from farhand.servers.server import Server
from farhand.settings import Settings


class Verdict(NamedTuple):
    decision: Literal["auto", "ask", "refuse"]
    stage: str
    reason: str
    category: str | None = None


UNPROVED = "unproved"
"""The one stage of an `ask` that the classifier may overrule."""


def always_asks(settings: Settings, server: Server | None) -> bool:
    return settings.always_ask if server is None or server.always_ask is None else server.always_ask


ALWAYS_ASK = Verdict("ask", "always-ask", "always_ask is set")


def judge(
    command: str,
    settings: Settings,
    server: Server | None = None,
    *,
    mode: Mode = "workspace-write",
    cwd: str | None = None,
    stdin: str = "",
) -> Verdict:
    """The whole gate, as it applies on any server but a conversation's home."""
    own_list = server.read_only_allowlist if server else None
    allowlist = settings.read_only_allowlist if own_list is None else own_list
    found = assess(command, cwd=cwd, stdin=stdin, allowlist=allowlist)
    if found.risk:
        return Verdict("ask", "high-risk", found.reason, found.risk)
    if always_asks(settings, server):
        return ALWAYS_ASK
    if found.allowlisted:
        return Verdict("auto", "allowlist", "it is on the read-only allowlist")
    if found.read_only:
        return Verdict("auto", "read-only", found.reason)
    if mode == "danger-full-access":
        return Verdict("auto", "trusted", "the conversation has full access")
    if mode != "read-only" and server and server.trusted:
        return Verdict("auto", "trusted", "the server is marked trusted")
    return Verdict("ask", UNPROVED, found.reason)


def judge_at_home(
    command: str, settings: Settings, server: Server, *, mode: Mode, cwd: str, workspace: str
) -> Verdict:
    """The harness's `bash` on the server where a person opened the workspace, which must not nag."""
    if mode == "danger-full-access":
        return Verdict("auto", "home", "the conversation has full access")
    if mode == "read-only":
        verdict = judge(command, settings, server, mode=mode, cwd=cwd)
        if verdict.decision == "auto" or (verdict == ALWAYS_ASK and assess(command, cwd=cwd).read_only):
            return verdict
        reason = f"read-only mode runs only commands proved read-only, and {assess(command, cwd=cwd).reason}"
        return Verdict("refuse", "read-only-mode", reason, verdict.category)
    found = assess(command, cwd=cwd, workspace=workspace)
    if found.risk:
        return Verdict("ask", "high-risk", found.reason, found.risk)
    if always_asks(settings, server):
        return ALWAYS_ASK
    return Verdict("auto", "home", "it runs on the workspace's own server")
