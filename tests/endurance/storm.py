"""Writes, edits and commands, while the link is cut or frozen and either side is killed.

The seed fixes the calls, the faults and their delays. Where in a call a fault lands is up to the scheduler.
"""

import json
import os
import random
import select
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil

from tests.host.far import far_side
from tests.support.processes import kill_all, wait_until
from tests.support.relay import Relay

FAULTS = ("cut", "stall", "freeze", "kill us", "kill ssh", "kill sshd", "kill the far side", "crash")
_FILES = ("plain", "linked")
"""The latter has a hard link, so it is written in place."""
_LOG = "/srv/log"


class Client:
    def __init__(self):
        self.process = psutil.Popen(
            [sys.executable, "-m", "tests.endurance.client"],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def order(self, **order):
        self.process.stdin.write(json.dumps(order).encode() + b"\n")

    def outcome(self):
        assert select.select([self.process.stdout], [], [], 90)[0], "a call hangs"
        return self.process.stdout.readline().decode().strip() or "died"

    def connect(self):
        """One look may be spent on learning that the last connection is gone."""
        for _ in range(2):
            self.order(verb="look", path=_LOG)
            if self.outcome() == "done":
                return
        raise AssertionError("it does not reconnect")

    def holdings(self):
        return self.process.num_fds(), len(self.process.children(recursive=True))

    def close(self):
        kill_all([self.process])
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()


class Storm:
    def __init__(self, server, seed):
        self.server = server
        self.chance = random.Random(seed)
        self.tally = Counter()
        self.link = Relay(server.port, rtt=0.01)
        server.register("stormy", port=self.link.port)
        self.log = server.put(_LOG, "")
        self.files = {name: server.put(f"/srv/work/{name}", "<first>\n") for name in _FILES}
        os.link(self.files["linked"], server.disk / "twin")
        self.client = Client()

    def close(self):
        self.client.close()
        self.link.close()

    def blow(self, changes, faults):
        """Make `changes` writes and edits, with a command after every fourth. `faults` meet a fault."""
        verbs = []
        for number in range(changes):
            verbs += [self.chance.choice(("write", "edit")), *["run"] * (number % 4 == 3)]
        struck = self.chance.sample(range(len(verbs)), faults)
        plan = {number: FAULTS[turn % len(FAULTS)] for turn, number in enumerate(struck)}
        self.client.connect()
        at_first = self.client.holdings()
        for number, verb in enumerate(verbs):
            (self._command if verb == "run" else self._change)(verb, f"<{number}>", plan.get(number))
        self.client.connect()
        wait_until(lambda: self.client.holdings() == at_first)
        self.client.process.stdin.close()
        assert self.client.process.wait(60) == 0
        self._await_calm()
        assert set(Counter(self.log.read_text().split()).values()) <= {1}, "a command ran twice"

    def _command(self, verb, mark, fault):
        outcome = self._call(fault, verb=verb, path=_LOG, new=f"'{mark}'")
        assert outcome != "done" or mark in self.log.read_text()

    def _change(self, verb, mark, fault):
        name = self.chance.choice(_FILES)
        file = self.files[name]
        before = file.read_text()
        if verb == "write":
            words = {"old": f"{mark}\n", "new": f"line {mark[1:-1]}\n"}
            words["repeats"] = int(2 ** self.chance.uniform(0, 17))
            after = words["old"] + words["new"] * words["repeats"]
        else:
            words = {"old": before.partition("\n")[0], "new": mark}
            after = before.replace(words["old"], mark)
        outcome = self._call(fault, verb=verb, path=f"/srv/work/{name}", **words)
        found = {after: "new", before: "old"}.get(file.read_text(), "torn")
        self.tally[f"{outcome}, {found}"] += 1
        assert outcome != "done" or found == "new", f"{mark} was reported written, and is {found}"
        leftovers = [path for path in file.parent.iterdir() if path.name not in _FILES]
        if found == "torn":
            assert (name, fault) in (("linked", "kill the far side"), ("linked", "crash")), (name, fault)
            assert [path.read_text() == before for path in leftovers if path.suffix == ".recovery"] == [True]
            file.write_text(before)
        for path in leftovers:
            # After a crash nothing is left that could tidy up. The janitor hears of a lock only once it is
            # ours, so a kill in that instant leaves it for the next writer to break.
            may_stay = fault == "kill the far side" and path.suffix in (".recovery", ".lock")
            assert fault == "crash" or may_stay, path
            path.unlink()

    def _call(self, fault, **order):
        """How the call ended. When this returns, nothing of it is still under way on the server."""
        if not fault:
            self.client.order(**order)
            assert self.client.outcome() == "done"
            return "done"
        victims = self._victims(fault)
        self.client.order(**order, impatient=fault == "freeze")
        time.sleep(self.chance.uniform(0.01, 0.06))
        kill_all(victims)
        if fault == "crash":
            wait_until(lambda: kill_all(left := self.server.session_processes()) or not left)
        if fault == "cut":
            self.link.cut()
        if fault in ("stall", "freeze"):
            self.link.freeze()
        if fault == "stall":
            time.sleep(0.2)
            self.link.thaw()
        outcome = self.client.outcome()
        self.link.thaw()
        assert outcome in {"stall": ("done",), "kill us": ("done", "died")}.get(fault, ("done", "lost"))
        if fault != "stall":
            if fault == "freeze" or outcome == "done":
                self.link.cut()  # the fault came too late, or between two calls, and the second reconnected
            self._await_calm()
        if fault == "kill us":
            self.client.close()
            self.client = Client()
        self.client.connect()
        return outcome

    def _victims(self, fault):
        find = {
            "kill us": lambda: [self.client.process],
            "kill ssh": self.client.process.children,
            "kill sshd": self.server.connections,
            "kill the far side": lambda: [far_side(self.server)],
            "crash": self.server.session_processes,
        }
        return find.get(fault, list)()

    def _await_calm(self):
        wait_until(lambda: not self.server.session_processes() and not self.server.connections())


def storm(server, *, seed, changes, faults):
    """Check every promise, and return a count of how the changes ended and what they left in the file."""
    with closing(Storm(server, seed)) as weather:
        weather.blow(changes, faults)
        return weather.tally
