"""One call, directly or through a hop, while the link is cut or frozen or either side is killed."""

import json
import select
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.host.far import far_side
from tests.support.machine import register_hop
from tests.support.processes import descendants, kill_all, those, wait_until
from tests.support.relay import Relay

OF_THE_LINK = ("cut", "stall", "freeze", "kill ssh", "kill sshd")
ON_THE_SERVER = ("kill the far side", "crash")
FAULTS = (*OF_THE_LINK, "kill us", *ON_THE_SERVER)
DIRECT, HOP = ROUTES = ("stormy", "hop")


class Client:
    def __init__(self, workspace):
        self.process = psutil.Popen(
            [sys.executable, "-m", "tests.endurance.client", workspace],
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

    def connect(self, route):
        """One look may be spent on learning that the last connection is gone."""
        for _ in range(2):
            self.order(server=route, verb="look", path="/srv")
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


class Weather:
    def __init__(self, server, workspace):
        self.server, self.workspace = server, workspace
        self.link = Relay(server.port, rtt=0.01)
        server.register(DIRECT, port=self.link.port)
        register_hop(HOP, via=DIRECT, enter="env BEHIND_A_HOP=yes")
        self.client = Client(workspace)
        self.client.connect(DIRECT)
        self.at_first = self.client.holdings()

    def close(self):
        self.client.close()
        self.link.close()

    def check_nothing_is_left(self):
        self.link.cut()
        self._await_calm()
        self.client.connect(DIRECT)
        wait_until(lambda: self.client.holdings() == self.at_first)
        self.client.process.stdin.close()
        assert self.client.process.wait(60) == 0
        wait_until(lambda: not self.server.session_processes() and not self.server.connections())

    def ask(self, route, verb, **order):
        """With no fault."""
        self.client.connect(route)
        self.client.order(server=route, verb=verb, **order)
        return self.client.outcome()

    def call(self, route, fault, delay, verb, **order):
        """How it ended, in one word. When this returns, nothing of it is still under way on the server."""
        if not fault:
            outcome = self.ask(route, verb, **order)
            assert outcome == "done", outcome
            return outcome
        if verb in ("run", "copy", "undo"):  # so that the fault lands in the call, and not in an import
            self.client.order(server=route, verb="prepare")
            self.client.outcome()
        self.client.connect(route)
        victims = self._victims(route, fault)
        self.client.order(server=route, verb=verb, **order, impatient=fault == "freeze")
        time.sleep(delay)
        self._strike(fault, victims)
        said = self.client.outcome()
        outcome = said.split()[0]
        endings = {"stall": ["done"], "kill us": ["done", "died"]}.get(fault, ["done", "lost"])
        endings += ["killed", "failed"] * (fault in ON_THE_SERVER) + ["failed"] * (verb == "copy")
        assert outcome in endings, said
        if fault == "kill us":
            self._await_calm()
            self.client.close()
            self.client = Client(self.workspace)
        elif fault != "stall":
            # A connection may be left: a new one, a hop's parent, or one that the fault came too late for.
            if fault == "freeze" or outcome != "lost" or route == HOP or verb in ("copy", "undo"):
                self.link.cut()
            self._await_calm()
        return outcome

    def _victims(self, route, fault):
        find = {
            "kill us": lambda: [self.client.process],
            "kill ssh": lambda: those(self.client.process.children(), lambda each: each.name() == "ssh"),
            "kill sshd": self.server.connections,
            "kill the far side": self._driver_of_the_hop if route == HOP else lambda: [far_side(self.server)],
            "crash": self.server.session_processes,
        }
        return find.get(fault, list)()

    def _driver_of_the_hop(self):
        behind = those(self.server.session_processes(), lambda each: "BEHIND_A_HOP" in each.environ())
        return [min(behind, key=lambda each: (each.create_time(), each.pid))]

    def _strike(self, fault, victims):
        kill_all(victims)
        if fault == "crash":
            wait_until(lambda: kill_all(left := self.server.session_processes()) or not left)
        if fault == "cut":
            self.link.cut()
        if fault == "freeze":
            self.link.strand()
        if fault == "stall":
            self.link.freeze()
            time.sleep(0.2)
            self.link.thaw()

    def _await_calm(self):
        """What watches over the rest of a copy stays, until the next copy has used that."""

        def is_calm():
            left = self.server.session_processes()
            watchers = those(left, lambda each: "farhand-partial" in each.cmdline())
            allowed = {*watchers, *(below for each in watchers for below in descendants(each.pid))}
            return set(left) <= allowed and not self.server.connections()

        wait_until(is_calm)
