"""A developer's afternoon, through MCP and the real harness, on a 50 ms link.

A script is a generator: it yields each tool call, and is sent the result's text.
"""

import random
import re
import threading
import time
from contextlib import closing, suppress
from urllib.request import urlopen

import pytest

from farhand.servers import registry
from tests.support.cli import farhand
from tests.support.mcp import call, mcp_client, text_of
from tests.support.model import bash, use
from tests.support.processes import wait_until
from tests.support.relay import Relay

COMMANDS, FAULTS_EACH = 10, 10
"""For each of the two front doors."""


@pytest.fixture
def relay(server):
    server.put("/srv/app/index.html", "the shop")
    with closing(Relay(server.port, rtt=0.05)) as relay:
        registry.update("box", port=relay.port, trusted=True)
        yield relay


async def through_mcp(script):
    async with mcp_client("box:/srv/app") as client:
        with suppress(StopIteration):
            step = next(script)
            while True:
                if step.name == "bash":
                    step = use("remote_exec", server="box", command=step.arguments["command"])
                step = script.send(text_of(await call(client, step.name, **step.arguments)))


def through_the_harness(harness, script):
    failures = []

    def step(model):
        try:
            chosen = script.send(model.results[-1].text if model.results else None)
            model.steps.append(step)
            return chosen
        except BaseException as error:
            failures.append(error)
            return "Done."

    harness.run(farhand("open", "box:/srv/app").stdout.strip(), step)
    if not isinstance(failures[0], StopIteration):
        raise failures[0]


def started(command, **options):
    said = yield use("remote_job", action="start", command=command, **options)
    return re.search(r"Started job (\w+)", said)[1]


def waited(job, until):
    said = yield use("remote_job", action="wait", id=job, until=until)
    assert "`until` matched" in said, said
    return said


def typed(job, text, until):
    said = yield use("remote_job", action="send", id=job, text=text)
    return said if re.search(until, said) else said + (yield from waited(job, until))


def developing(server):
    server.put(
        "/srv/app/total.py", "price = 6\nprice *= 7\nprint(input('Ship it? [y/n] ') == 'y' and 'shipped')\n"
    )
    job = yield from started("python3 -m pdb total.py", terminal=True)
    yield from waited(job, r"\(Pdb\) $")
    assert "-> price *= 7" in (yield from typed(job, "n\n", r"\(Pdb\)"))
    yield from typed(job, "n\n", r"\(Pdb\)")
    assert "\n42\n" in (yield from typed(job, "p price\n", r"\(Pdb\)"))
    yield from typed(job, "c\n", r"\[y/n\]")
    yield from typed(job, "y\n", "shipped")
    yield use("remote_job", action="stop", id=job)

    job = yield from started("top", terminal=True)
    screen = yield from waited(job, "PID +USER")
    assert re.search(r"Its screen:\ntop - .* load average.*\nTasks:", screen), screen
    assert "\x1b" not in screen
    yield use("remote_job", action="send", id=job, text="q")
    assert "exit code 0" in (yield use("remote_job", action="wait", id=job))

    job = yield from started("python3 -m http.server 0 --bind 127.0.0.1")
    ready = yield from waited(job, "^Serving HTTP")
    port = int(re.search(r"port (\d+)", ready)[1])
    assert f"listening on {port}" in ready
    url = re.search(r"http://\S+", (yield use("remote_forward", action="open", port=port)))[0]
    with urlopen(url) as page:
        assert page.read() == b"the shop"
    yield use("remote_job", action="stop", id=job)


async def test_developing_through_mcp(server, relay):
    await through_mcp(developing(server))
    wait_until(lambda: not server.session_processes())


def test_developing_in_the_harness(server, relay, harness):
    through_the_harness(harness, developing(server))
    wait_until(lambda: not server.session_processes())


def storm(server, relay, dice, number):
    """Faults at any moment of a command, also while its link is being resumed."""
    wait_until(server.local(f"/srv/app/runs-{number}").exists)
    for _ in range(FAULTS_EACH):
        time.sleep(dice.uniform(0, 0.8))
        fault = dice.choice(["cut", "freeze", "freeze, then cut"])
        if "freeze" in fault:
            relay.freeze(replies_only=dice.random() < 0.5)
            time.sleep(dice.uniform(0, 0.2))
        if "cut" in fault:
            relay.cut()
        relay.thaw()
    server.put(f"/srv/app/calm-{number}", "")


def counting_in_a_storm(server, relay, seed):
    dice = random.Random(seed)
    for number in range(COMMANDS):
        faults = threading.Thread(target=storm, args=(server, relay, dice, number), daemon=True)
        faults.start()
        loop = f"n=0; until [ -e calm-{number} ]; do n=$((n + 1)); echo $n; sleep 0.03; done"
        said = yield bash(f"echo ran >>runs-{number}; {loop}; echo $n >last; exit {number + 3}")
        faults.join()

        last = int(server.local("/srv/app/last").read_text())
        assert re.findall(r"(?m)^\d+$", said) == [str(each + 1) for each in range(last)], said
        assert f"[exit code: {number + 3}]" in said
        assert server.local(f"/srv/app/runs-{number}").read_text() == "ran\n"
    assert server.logins() > 2 * COMMANDS


async def test_a_hundred_cuts_and_freezes_through_mcp(server, relay):
    await through_mcp(counting_in_a_storm(server, relay, 1))
    wait_until(lambda: not server.session_processes())


def test_a_hundred_cuts_and_freezes_in_the_harness(server, relay, harness):
    through_the_harness(harness, counting_in_a_storm(server, relay, 2))
    wait_until(lambda: not server.session_processes())
