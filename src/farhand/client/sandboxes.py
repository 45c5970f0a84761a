"""The sandbox of a model's commands on the server of its workspace: which one, and what is said of it."""

from dataclasses import replace

from farhand.client.actions import Part, Sandbox
from farhand.client.road import Road
from farhand.client.targets import Target
from farhand.gate import decision
from farhand.gate.credential_files import IN_A_HOME
from farhand.host import sandbox as trying
from farhand.host.protocol import Walls
from farhand.servers.confinement import Confinement

_HIDDEN = tuple(place.removesuffix("/*") for place in IN_A_HOME.split())


def set_for(road: Road, target: Target) -> Sandbox | None:
    """With what its present connection is known to enforce. The server is not asked."""
    workspace = None if road.is_a_person else road.own_workspace_on(target)
    kind = decision.sandbox_for(target.policy, road.caller.mode_of_call)
    if not (workspace and kind):
        return None
    walls = Walls(workspace.path, target.policy.sandbox_writable, _HIDDEN, kind != "on", kind == "read-only")
    login, gaps = road.state.gaps.get((target.name, walls), (None, ()))
    files = road.state.last_files(target.name)
    is_tried = files is not None and files.host.alive and files.host.login is login
    return Sandbox(walls, Confinement.of(kind, gaps if is_tried else ()), is_tried)


async def tried(road: Road, target: Target, sandbox: Sandbox) -> Sandbox:
    """With what the server can enforce. That takes one round trip on each connection."""
    if sandbox.is_tried:
        return sandbox
    host = (await road.files(target, "try the sandbox")).host
    gaps = await trying.gaps_in(host, sandbox.planned, road.settings.probe_timeout_ms)
    road.state.gaps[target.name, sandbox.planned] = host.login, gaps
    return Sandbox(sandbox.planned, Confinement.of(sandbox.confinement.mode, gaps), is_tried=True)


def if_it_were_on(road: Road, target: Target) -> Sandbox | None:
    """For a server that has none."""
    is_off = target.policy.sandbox == "off"
    return set_for(road, replace(target, policy=target.policy._replace(sandbox="on"))) if is_off else None


def what_a_wider_mode_lifts(road: Road, part: Part) -> str:
    """For the person who is asked for that mode."""
    assert part.target
    usual = set_for(replace(road, caller=replace(road.caller, wider_mode=None)), part.target)
    return decision.OUTSIDE_THE_SANDBOX if usual and not part.sandbox else ""


def note_for_the_model(road: Road, server: str, confinement: Confinement | None, way_out: str) -> str:
    """On a result: a denial each time, and else what is enforced, once."""
    if confinement is None:
        return ""
    is_news = road.conversation.is_news("enforced", server, confinement.summary)
    denial = f"This may be a denial by the sandbox. {confinement.limits} {way_out}".rstrip()
    said = [*[f"{confinement.summary}."] * is_news, *[denial] * confinement.denied]
    return f"[sandbox: {' '.join(said)}]" if said else ""
