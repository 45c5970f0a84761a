"""The modes of docs/safety.md, beyond `client/test_every_door.py`. R runs, A asks, X is refused."""

from dataclasses import replace

import pytest

from farhand.gate import decision, effects
from farhand.gate.caller import Actor
from farhand.gate.effects import Policy
from farhand.servers.confinement import Confinement

MODES = ("read-only", "workspace-write", "danger-full-access")
LINE = effects.Type(("ls\r",), "bash", Policy(), True, None, is_strangers=False, is_secret=False)
PORT = effects.Forward(Policy(), on_the_workspace_server=True)
LESS = effects.Run("less file", "/srv/app", "", Policy(), "/srv/app", on_a_terminal=True)
STRICT = Policy(always_ask=True, trusted=True)

# The effects; then each mode for a model over MCP, and for one in the harness.
TABLE = [
    ([LINE], "XRR XRR"),
    ([replace(LINE, pieces=("reboot\r",))], "XAA XAR"),
    ([replace(LINE, pieces=("reboot\r",), on_the_workspace_server=False)], "XAA XAA"),
    ([replace(LINE, policy=STRICT)], "XAA XAR"),
    ([replace(LINE, other_user="root")], "XAA XAA"),
    ([replace(LINE, is_strangers=True)], "XAA XAA"),
    ([PORT], "XAR XRR"),
    ([replace(PORT, on_the_workspace_server=False)], "XAR XAR"),
    ([replace(PORT, policy=Policy(sandbox="on", trusted=False))], "XAR XAR"),
    ([replace(LINE, leaves_the_sandbox=True)], "XAA XAA"),
    ([replace(LINE, pieces=("rm -rf build\r",), confined_to="/srv/app")], "XRR XRR"),
    ([replace(PORT, policy=STRICT)], "XAA XAR"),
    ([LESS, effects.StartJob(Policy())], "XAR XRR"),
    ([replace(LESS, workspace=None, classifier_cleared=True), effects.StartJob(Policy())], "XAR XAR"),
    ([effects.Attach()], "XXX XXX"),
    ([effects.OpenTerminal()], "XXX XXX"),
    ([effects.ChangeJob(Policy())], "ARR ARR"),
    ([effects.ChangeJob(STRICT)], "AAA AAA"),
    ([effects.ChangeServers()], "AAA AAA"),
    ([effects.ChangeServers(sets_up_hop=True)], "XXX XXX"),
    ([effects.ReachUnknown(None)], "AAA AAA"),
    ([effects.Read(("/etc/hosts",), in_workspace=False), effects.Enter("root")], "AAA AAA"),
    ([effects.Write(in_workspace=True, has_workspace=True, other_user="root")], "XAA XAA"),
    ([effects.Input(is_enabled=True)], "XRR XRR"),
    ([effects.Launch(is_enabled=True)], "XAA XAA"),
    ([effects.Launch(is_enabled=False)], "XXX XXX"),
    ([effects.VisitDesktop()], "XXX XXX"),
]


@pytest.mark.parametrize(("what", "expected"), TABLE)
def test_the_table(what, expected):
    letters = {"auto": "R", "ask": "A", "refuse": "X"}
    assert expected.split() == [
        "".join(letters[decision.decide(what, actor, mode).decision] for mode in MODES)
        for actor in (Actor.MODEL, Actor.HARNESS_MODEL)
    ]


def test_the_reason_does_not_quote_what_is_typed_with_the_echo_off():
    typed = replace(LINE, pieces=("cat ~/.ssh/hunter2\r",))
    reasons = [
        decision.decide([replace(typed, is_secret=is_secret)], Actor.MODEL, "workspace-write").reason
        for is_secret in (False, True)
    ]
    assert ["hunter2" in reason for reason in reasons] == [True, False]


ALLOWING = Policy(allowlist=("make test",))
# The command, and more about it. Then read-only and workspace-write, over MCP and in the harness.
# A small letter means that it is confined.
IN_THE_SANDBOX = [
    ("make", {}, "rr rr"),
    ("rm -rf build", {}, "Ar Xr"),
    ("rm -rf /srv/else", {}, "AA XA"),
    ("ss -p", {}, "RR RR"),
    ("ss -p", {"unconfined": True}, "RR RR"),
    ("docker compose -f compose.yml ps | grep -c web", {}, "RR RR"),
    ("tail /var/log/syslog /proc/1/status ~/.ssh/config", {}, "RR RR"),
    ("cat notes", {}, "rr rr"),
    ("docker ps; grep x </tmp/notes", {}, "rr rr"),
    ("cat notes", {"gaps": ("driver",)}, "rr rr"),
    ("git status", {}, "rr rr"),
    ("python -m pip list", {}, "rr rr"),
    ("make", {"unconfined": True}, "AA XA"),
    ("make", {"unconfined": True, "policy": Policy(trusted=True)}, "AA XA"),
    ("make", {"policy": STRICT}, "aa aa"),
    ("make test", {"policy": ALLOWING}, "rr rr"),
    ("sudo ls /root", {"may_read_as": frozenset({"root"})}, "RR RR"),
    ("sudo ls /root; git status", {"may_read_as": frozenset({"root"})}, "AA XA"),
    ("make", {"gaps": ("sockets",)}, "rr rr"),
    ("make", {"gaps": ("signals", "sockets")}, "ar xr"),
    ("make", {"gaps": ("truncation",)}, "aa xa"),
    ("make", {"gaps": ("home",)}, "aa xa"),
    ("make", {"gaps": ("home",), "policy": Policy(trusted=True)}, "ar xr"),
    ("rm -rf build", {"gaps": ("home",), "policy": Policy(trusted=True)}, "Aa Xa"),
    ("make", {"gaps": ("home",), "remembered": frozenset({"`make` with any options"})}, "ar xr"),
    ("make test", {"gaps": ("driver",), "policy": ALLOWING}, "rr rr"),
]


@pytest.mark.parametrize(("command", "more", "expected"), IN_THE_SANDBOX)
def test_the_sandbox(command, more, expected):
    def letter(actor, mode):
        fields = {"policy": Policy(), **more}
        sandbox = Confinement.of("read-only" if mode == "read-only" else "on", fields.pop("gaps", ()))
        run = effects.Run(command, "/srv/app", "", workspace="/srv/app", sandbox=sandbox, **fields)
        verdict = decision.decide([run], actor, mode)
        assert ("outside the sandbox" in verdict.reason) == (verdict.sandbox == "lifted")
        found = {"auto": "R", "ask": "A", "refuse": "X"}[verdict.decision]
        return found.lower() if verdict.sandbox == "confined" else found

    actors = (Actor.MODEL, Actor.HARNESS_MODEL)
    assert ["".join(letter(actor, mode) for mode in MODES[:2]) for actor in actors] == expected.split()
