"""Print the figures of docs/performance.md."""

import argparse

from benchmarks import calls, copying, startup, steps
from benchmarks.bench import DRIVERS, bench, row


def copies():
    for driver, limit in zip(DRIVERS, (1.25, 2), strict=True):
        with bench(driver) as place:
            for work, (ours, tar) in copying.measure(place.server, place.link).items():
                row(work, driver, ours / tar, limit, "x", f"{ours:.2f} s against {tar:.2f} s")


GROUPS = {
    "steps": steps.remote_steps,
    "command": calls.command,
    "first-call": calls.first_call,
    "big-folders": calls.big_folders,
    "copies": copies,
    "many-servers": calls.many_servers,
    "startup": startup.startup,
    "overhead": steps.plugin_overhead,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all")
    chosen = parser.parse_args().groups or GROUPS
    if unknown := set(chosen) - GROUPS.keys():
        parser.error(f"no such group: {', '.join(unknown)}")
    for name in chosen:
        GROUPS[name]()
