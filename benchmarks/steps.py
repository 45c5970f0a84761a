"""An agent step in the real harness: from the model's answer to its next request."""

import statistics
import time
from collections import defaultdict

from benchmarks.bench import DRIVERS, RTT, bench, row
from tests.support.cli import farhand
from tests.support.harness import Harness
from tests.support.model import bash, use

PAUSE = 1.0


def _round(number):
    return [
        use("read", file_path="src/main.py"),
        use("edit", file_path="src/main.py", old_string=f"x = {number}\n", new_string=f"x = {number + 1}\n"),
        use("write", file_path=f"src/new{number}.py", content="y = 1\n" * 50),
        use("grep", pattern="x = "),
        bash("ls"),
        bash(f"echo {number} >out"),
    ]


def _populate(root):
    (root / "src").mkdir(parents=True)
    (root / ".git").mkdir()
    (root / "AGENTS.md").write_text("Be brief.\n")
    (root / "src/main.py").write_text("x = 0\n" + "# a comment\n" * 200)
    return root


def _name(call):
    return f"bash {call.arguments['command'].split()[0]}" if call.name == "bash" else call.name


def _steps(harness, cwd, rounds, pause):
    """Seconds by tool. The first round warms up."""
    calls = [call for number in range(rounds + 1) for call in _round(number)]
    asked, answered = [], []

    def timed(step):
        def answer(_):
            asked.append(time.perf_counter())
            time.sleep(pause)
            answered.append(time.perf_counter())
            return step

        return answer

    results = harness.run(cwd, *map(timed, [*calls, "Done."]))
    assert not any(result.is_error for result in results), results
    times = defaultdict(list)
    for call, start, end in zip(calls, answered, asked[1:], strict=False):
        times[_name(call)].append(end - start)
    return {name: each[1:] for name, each in times.items()}


def remote_steps():
    for driver, limit in zip(DRIVERS, (1.6, None), strict=True):
        with bench(driver) as place:
            farhand("install")
            harness = Harness(place.folder)
            _populate(place.server.local("/srv/app"))
            local = _steps(harness, _populate(place.folder / "local"), 7, PAUSE)
            remote = _steps(harness, farhand("open", "box:/srv/app").stdout.strip(), 7, PAUSE)
            harness.close()
        for name in local:
            here, there = statistics.median(local[name]), statistics.median(remote[name])
            detail = f"{there * 1000:.0f} ms against {here * 1000:.0f} ms"
            row(f"{name} step, over local", driver, (there - here) / RTT, limit, detail=detail)


def plugin_overhead():
    """Runs with and without the plugin alternate, so that drift in the machine's speed hits both."""
    totals = {"with": [], "without": []}
    with bench() as place:
        harness = Harness(place.folder)
        for turn in range(3):
            for name, flags in (("with", ()), ("without", ("--uninstall",))):
                farhand("install", *flags)
                times = _steps(harness, _populate(place.folder / f"{name}{turn}"), 15, 0.05)
                totals[name].append(statistics.mean(map(statistics.median, times.values())))
        harness.close()
    ours, bare = (statistics.median(each) for each in totals.values())
    row(
        "local step, with the plugin",
        "",
        ours / bare,
        1.1,
        "x",
        f"{ours * 1000:.1f} ms against {bare * 1000:.1f} ms",
    )
