"""Writes, edits, commands, copies and undos in bad weather, and what each must leave.

The seed fixes the calls, their routes, the faults and their delays. Where in a call a fault lands is up to
the scheduler.
"""

import os
import random
import shutil
from collections import Counter
from contextlib import closing
from itertools import product

from tests.endurance.weather import FAULTS, OF_THE_LINK, ON_THE_SERVER, ROUTES, Weather
from tests.transfer.trees import make, overwrite

VERBS = ("write", "edit", "run", "copy", "undo")
_SECONDS = {"write": 0.06, "edit": 0.06, "run": 0.15, "copy": 0.3, "undo": 0.2}
"""About how long each takes, so that a fault may land anywhere in it."""
_FILES = ("plain", "linked")
"""The latter has a hard link, so it is written in place."""
_LOG = "/srv/log"


def _contents(folder):
    """Without what Farhand keeps there for a while."""
    paths = (each.relative_to(folder) for each in folder.rglob("*") if each.is_file())
    return {str(each): (folder / each).read_bytes() for each in paths if ".farhand" not in str(each)}


class Storm:
    def __init__(self, server, seed):
        self.server = server
        self.chance = random.Random(seed)
        self.tally = Counter()
        self.log = server.put(_LOG, "")
        self.files = {name: server.put(f"/srv/work/{name}", "<first>\n") for name in _FILES}
        os.link(self.files["linked"], server.disk / "twin")
        tree = {"large": self.chance.randbytes(3_000_000), "small": "first", "sub/small": "first"}
        self.source, self.tree = make(server.folder / "source", tree), make(server.disk / "tree", tree)
        self.weather = Weather(server, str(self.source))

    def close(self):
        self.weather.close()

    def blow(self, calls):
        tally = self.tally
        for number, (verb, route, fault) in enumerate(calls):
            delay = self.chance.uniform(0.01, _SECONDS[verb])

            def call(verb=verb, route=route, fault=fault, delay=delay, **order):
                return self.weather.call(route, fault, delay, verb, **order)

            try:
                tally[verb, getattr(self, f"_{verb}")(call, f"<{number}>", route, fault)] += 1
            except AssertionError as error:
                error.add_note(f"In call {number}: {verb} on {route}, with {fault} after {delay:.3f} s")
                raise
        self.weather.check_nothing_is_left()
        assert set(Counter(self.log.read_text().split()).values()) <= {1}, "a command ran twice"
        return tally

    def _run(self, call, mark, route, fault):
        """The client checks that no line of its output is missing or repeated."""
        outcome = call(path=_LOG, mark=mark)
        has_run = mark in self.log.read_text()
        assert has_run or outcome != "done"
        if has_run and fault in OF_THE_LINK and self.server.kind == "python":
            assert outcome == "done", "it was not resumed"
        return outcome

    def _write(self, call, mark, route, fault):
        words = {"old": f"{mark}\n", "new": f"line {mark[1:-1]}\n"}
        words["repeats"] = int(2 ** self.chance.uniform(0, 17))
        after = words["old"] + words["new"] * words["repeats"]
        return self._change(call, self.chance.choice(_FILES), after, fault, words)

    def _edit(self, call, mark, route, fault):
        name = self.chance.choice(_FILES)
        before = self.files[name].read_text()
        words = {"old": before.partition("\n")[0], "new": mark}
        return self._change(call, name, before.replace(words["old"], mark), fault, words)

    def _change(self, call, name, after, fault, words):
        file = self.files[name]
        before = file.read_text()
        outcome = call(path=f"/srv/work/{name}", **words)
        found = {after: "new", before: "old"}.get(file.read_text(), "torn")
        assert outcome != "done" or found == "new", f"it was reported written, and is {found}"
        leftovers = [path for path in file.parent.iterdir() if path.name not in _FILES]
        if found == "torn":
            assert name == "linked"
            assert fault in ON_THE_SERVER
            assert [path.read_text() == before for path in leftovers if path.suffix == ".recovery"] == [True]
            file.write_text(before)
        self._sweep(leftovers, fault)
        return f"{outcome}, {found}"

    def _sweep(self, leftovers, fault):
        for path in leftovers:
            # After a crash nothing is left that could tidy up. The janitor hears of a lock only once it is
            # ours, so a kill in that instant leaves it for the next writer to break.
            # A driver that ends with its client, or with its link, can meet that instant too.
            may_stay = fault == "kill the far side" and path.suffix == ".recovery"
            may_stay |= fault not in (None, "stall") and path.suffix == ".lock"
            assert fault == "crash" or may_stay, path
            self.tally["left", "lock"] += path.suffix == ".lock" and fault not in ON_THE_SERVER
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def _sweep_the_tree(self, fault):
        self._sweep([*self.tree.rglob("*.farhand*")][::-1], fault)

    def _change_the_source(self, mark, large_bytes):
        overwrite(self.source / "large", self.chance.randrange(1000), self.chance.randbytes(large_bytes))
        for folder in (self.source, self.tree):
            shutil.rmtree(folder / "new", ignore_errors=True)
        make(self.source, dict.fromkeys(["small", "sub/small", "new/small"], mark))
        return _contents(self.tree), _contents(self.source)

    def _copy_calmly(self, route):
        self.weather.call(route, None, 0, "copy", source=str(self.source), path="/srv/tree")
        assert _contents(self.tree) == _contents(self.source)

    def _copy(self, call, mark, route, fault):
        """The large file is patched or sent whole."""
        old, new = self._change_the_source(mark, self.chance.choice([10, 2_900_000]))
        outcome = call(source=str(self.source), path="/srv/tree")
        found = _contents(self.tree)
        assert all(content in (old.get(name), new[name]) for name, content in found.items()), "a file is torn"
        state = "new" if found == new else "old" if found == old else "mixed"
        assert state == {"done": "new", "failed": "old"}.get(outcome, state), (outcome, state)
        assert state != "mixed" or fault == "crash"
        if outcome != "done":
            self._copy_calmly(route)
        self._sweep_the_tree(fault)
        return f"{outcome}, {state}"

    def _undo(self, call, mark, route, fault):
        """One that is cut short has lost nothing, and the next finishes it."""
        old, _ = self._change_the_source(mark, 10)
        self._copy_calmly(route)
        change_set = self.weather.ask(route, "latest")
        outcome = call(change_set=change_set)
        if outcome != "done":
            self.weather.call(route, None, 0, "undo", change_set=change_set)
        assert _contents(self.tree) == old
        assert not (self.tree / "new").exists()
        self._sweep_the_tree(fault)
        return outcome


def every_combination(seed, faults):
    """Each verb, route and fault meet equally often. After every fourth fault comes a call without one."""
    chance, combinations, calls = random.Random(seed), [*product(VERBS, ROUTES, FAULTS)], []
    for number in range(faults):
        if number % len(combinations) == 0:
            chance.shuffle(combinations)
        calls.append(combinations[number % len(combinations)])
        calls += [(chance.choice(VERBS), chance.choice(ROUTES), None)] * (number % 4 == 3)
    return calls


def storm(server, seed, calls):
    """Check every promise. For each verb, count how the calls ended and what they left."""
    with closing(Storm(server, seed)) as weather:
        return weather.blow(calls)
