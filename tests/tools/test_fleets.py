"""One command on a tag or a list."""

import json

import pytest

from farhand import InputError, UnknownServerError
from farhand.gate import audit
from farhand.servers import registry
from farhand.servers.server import Server
from tests.support.cli import farhand

NAMES = ["a", "b", "c", "d"]


@pytest.fixture(autouse=True)
def machine(start_server):
    """Each alias leads to it, and a command finds the alias in $WHO."""
    machine = start_server().register()
    for name in NAMES:
        registry.add(Server(alias=name, via="box", enter=f"env WHO={name}", tags=("web",), trusted=True))
    return machine


async def test_equal_outcomes_are_shown_once_after_a_line_that_sums_up(call):
    result = await call("remote_exec", server="tag:web", command="[ $WHO != c ] && echo same")

    assert result.text == (
        "4 servers: 3 succeeded, 1 failed (c).\n\n"
        "== a, b, d ==\nsame\n[exit code: 0]\n\n"
        "== c ==\n[exit code: 1]"
    )
    single = await call("remote_exec", server="d", command="echo same")
    assert [each["server"] for each in result.data["results"]] == NAMES
    assert result.data["results"][-1] == single.data


async def test_the_servers_share_the_limit(call):
    script = "if [ $WHO = d ]; then echo short; else echo $WHO; seq 50000; echo $WHO; fi"
    result = await call("remote_exec", server="tag:web", command=script)

    *long, short = result.data["results"]
    assert 60_000 < len(result.text) < 66_000
    assert sum(len(each["stdout"]) for each in result.data["results"]) <= 65_536
    assert [(each["stdout"][0], each["stdout"][-2], each["stdout_truncated"]) for each in long] == [
        (name, name, True) for name in "abc"
    ]
    assert (short["stdout"], short["stdout_truncated"]) == ("short\n", False)

    equal = await call("remote_exec", server="tag:web", command="seq 9000")
    assert "truncated" not in equal.text, "shown once, it has the limit to itself"
    assert len(json.dumps(equal.data)) < 85_000


async def test_a_list_names_each_server_once(call, client, machine):
    result = await call("remote_exec", server="c, a,tag:web,", command="true")
    assert [each["server"] for each in result.data["results"]] == ["c", "a", "b", "d"]
    with pytest.raises(UnknownServerError, match="'e'"):
        await call("remote_exec", server="a,e", command="touch ran")
    with pytest.raises(InputError, match="run_each"):
        await client.run("a,b", "true")
    with pytest.raises(InputError, match="one server"):
        await client.jobs.start("a,b", "true")
    assert not machine.local("/srv/home/ran").exists()

    machine.register("a,b")
    assert (await call("remote_exec", server="a,b", command="true")).data["server"] == "a,b"


async def test_parallel_is_how_many_run_at_once(call, machine):
    meet = "touch in.$WHO; until [ $(ls in.* | wc -l) -ge 2 ]; do sleep 0.01; done"
    script = f"echo +$WHO >>log; {meet}; echo -$WHO >>log"
    await call("remote_exec", server="tag:web", command=script, parallel=2)

    events = machine.local("/srv/home/log").read_text().split()
    running = [sum(1 if each[0] == "+" else -1 for each in events[:end]) for end in range(len(events))]
    assert (len(events), max(running)) == (8, 2)


async def test_a_rolling_change_stops_at_the_first_failure(call, machine):
    script = "echo $WHO >>log; [ $WHO != b ]"
    result = await call("remote_exec", server="tag:web", command=script, stop_on_failure=True)

    assert machine.local("/srv/home/log").read_text() == "a\nb\n"
    assert result.text.startswith("4 servers: 1 succeeded, 1 failed (b), 2 skipped (c, d).")
    assert result.text.endswith("== c, d ==\n[skipped] Not run, since it failed on b.")
    assert [each.get("exit_code", each.get("skipped")) for each in result.data["results"]] == [
        0,
        1,
        True,
        True,
    ]
    assert [record.outcome for record in audit.recent(4)] == ["exited", "exited", "skipped", "skipped"]


@pytest.mark.parametrize(
    "words", ["--parallel 1 --stop-on-failure a,b,c", "a,b,c --stop-on-failure --parallel=1 --"]
)
def test_so_it_does_on_the_command_line(words):
    done = farhand("exec", *words.split(), "echo", "--parallel;", "[ $WHO = a ] || exit 7", expect=7)

    assert done.stdout == "a: --parallel\nb: --parallel\n"
    assert done.stderr == "b: [exit code: 7]\nc: [skipped] Not run, since it failed on b.\n"
