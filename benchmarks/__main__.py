"""Print the figures of docs/performance.md."""

import argparse

from benchmarks import calls, checkpoints, copying, endurance, fleets, screenshot, startup, steps, tools

GROUPS = {
    "steps": steps.remote_steps,
    "command": calls.command,
    "exec": calls.cold_exec,
    "changes": tools.changes,
    "large-log": tools.large_log,
    "glob": tools.glob,
    "sandbox": calls.sandbox,
    "checkpoints": checkpoints.checkpoints,
    "first-call": calls.first_call,
    "big-folders": calls.big_folders,
    "copies": copying.copies,
    "many-servers": calls.many_servers,
    "fleets": fleets.fleets,
    "endurance": endurance.endurance,
    "sizes": endurance.sizes,
    "screenshot": screenshot.screenshot,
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
