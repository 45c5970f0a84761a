"""The modes of docs/safety.md, beyond `client/test_every_door.py`. R runs, A asks, X is refused."""

from dataclasses import replace

import pytest

from farhand.gate import decision, effects
from farhand.gate.caller import Actor
from farhand.gate.effects import Policy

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
