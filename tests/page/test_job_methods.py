"""What the jobs panel asks of Python, without a browser."""

import random
from types import SimpleNamespace

import pytest

from farhand import Client, FarhandError, InputError, JobError, NotApprovedError
from farhand.client import log_windows, visits
from farhand.gate import audit
from farhand.gate.caller import Caller
from farhand.host import retries
from farhand.servers import registry
from tests.host.far import until
from tests.jobs.watching import folder_of, once, rejections, start
from tests.page.test_strings import ENGLISH
from tests.support.machine import PASSWORD, WITH_PASSWORD, register_hop

SECRET = "hunter2-hunter2"


async def job_with_log(client, server, log, **options):
    job = await once(client, await client.jobs.start("box", "true", **options))
    (folder_of(server, job) / "log").write_bytes(log.encode())
    return job.id


async def windows(ask, job_id, *, backwards):
    found = [await ask("jobs.log", job_id=job_id, start=None if backwards else 0)]
    while found[-1]["start"] if backwards else found[-1]["end"] < found[-1]["size"]:
        where = {"end": found[-1]["start"]} if backwards else {"start": found[-1]["end"]}
        found.append(await ask("jobs.log", job_id=job_id, **where))
    return found[::-1] if backwards else found


@pytest.mark.parametrize("backwards", [False, True])
async def test_windows_make_up_the_whole_log_and_split_no_secret(ask, client, server, monkeypatch, backwards):
    monkeypatch.setattr(log_windows, "WINDOW_BYTES", 200)
    chance = random.Random(7)
    lines = ["漢é" * chance.randrange(1, chance.choice([9, 120])) for _ in range(12)]
    log = "\n".join([*lines, f"{'x' * 185} API_TOKEN={SECRET} {'y' * 190}", "end"])
    found = await windows(ask, await job_with_log(client, server, log), backwards=backwards)

    edges = [0, *(each["end"] for each in found)]
    assert [each["start"] for each in found] == edges[:-1]
    assert edges[-1] == len(log.encode())
    text = "".join(each["text"] for each in found).replace("\n", "")
    assert text.startswith("".join(lines))
    assert text.endswith("yend")
    assert "hunter" not in text


async def test_a_terminal_s_log_keeps_what_came_before_a_cleared_screen(ask, client, server):
    job_id = await job_with_log(
        client, server, "\x1b[31mearly\x1b[m\r\n\x1b[H\x1b[2Jlate \u202e\r\n", terminal=True
    )
    text = (await ask("jobs.log", job_id=job_id))["text"]
    assert text.split()[:2] == ["early", "late"]
    assert text.replace("\n", "").isprintable()
    with pytest.raises(InputError, match="start"):
        await ask("jobs.log", job_id=job_id, start=-1)


async def test_a_rejected_key_is_not_tried_again_however_long_the_panel_is_open(ask, server, monkeypatch):
    async with Client(gated=False) as other:
        job = await start(other, "sleep 300")
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda: clock.now))
    (server.folder / "account/.ssh/authorized_keys").write_text("")

    while (await ask("jobs.list"))[0]["state"] != "unknown":
        pass
    for clock.now in range(0, 86400, 3600):
        assert (await ask("jobs.list"))[0]["state"] == "unknown"
        assert await ask("servers.answers", alias="box") is False
    assert rejections(server) == 1
    with pytest.raises(FarhandError) as failure:
        await ask("jobs.retry", job_id=job.id)
    assert (failure.value.kind, failure.value.alias) == ("key-rejected", "box")
    await until(lambda: rejections(server) == 2)


async def shown(ask, visit, wanted):
    output = ""
    while wanted not in output:
        output += await ask("terminals.read", visit=visit)
    return output


async def test_a_visit_speaks_the_server_s_encoding_and_records_no_key(ask, client, server):
    registry.update("box", encoding="gbk")
    job = await client.jobs.start("box", "read -r word; echo $word >typed; stty size", terminal=True)
    visit = (await ask("terminals.attach", job_id=job.id))["visit"]
    with pytest.raises(InputError, match="rows"):
        await ask("terminals.resize", visit=visit, rows=0, columns=80)
    await ask("terminals.resize", visit=visit, rows=11, columns=77)
    await ask("terminals.type", visit=visit, keys="汉字\r")

    assert "汉字" in await shown(ask, visit, "11 77")
    while await ask("terminals.read", visit=visit) is not None:
        pass
    await ask("terminals.leave", visit=visit)
    assert (server.home / "typed").read_bytes() == "汉字\n".encode("gbk")
    await until(lambda: audit.recent(1)[0].command.startswith("attach to job"))
    assert "汉字" not in repr(audit.recent(9))
    with pytest.raises(JobError, match="terminal is closed"):
        await ask("terminals.attach", job_id=(await once(client, job)).id)


async def test_a_visit_that_nobody_reads_ends_and_leaves_the_job_running(ask, client, server, monkeypatch):
    monkeypatch.setattr(visits, "ABANDONED_SECONDS", 0)
    job = await client.jobs.start("box", "sleep 300", terminal=True)
    visit = (await ask("terminals.attach", job_id=job.id))["visit"]
    await until(lambda: audit.recent(1)[0].command.startswith("attach to job"))

    with pytest.raises(JobError, match="no longer attached"):
        await ask("terminals.type", visit=visit, keys="\x03")
    assert (await client.jobs.list())[0].state == "running"


class Agreeable(Caller):
    can_remember = True
    answer = "remembered"

    async def ask(self, question):
        return self.answer


async def test_each_kind_of_grant_is_listed_and_asks_again_once_ended(ask, client, start_machine):
    machine = start_machine(sudoers=WITH_PASSWORD)
    machine.put("/srv/home/tool", "#!/bin/sh\n").chmod(0o755)
    register_hop("admin", via="box", as_user="root")
    registry.update("box", sudo_password=PASSWORD)
    calls = {
        "further-arguments": lambda model: model.run("box", "./tool sync"),
        "no-subcommand": lambda model: model.run("box", "./tool"),
        "any-options": lambda model: model.run("box", "touch file"),
        "any-arguments": lambda model: model.run("box", "./pytest"),
        "get": lambda model: model.run("box", f"curl -s 127.0.0.1:{machine.port}"),
        "user": lambda model: model.files.list("root@box:/srv/root"),
        "password": lambda model: model.run("admin", "ls"),
    }
    mine, other = (client.acting_for(Agreeable(conversation=name)) for name in ("mine", "other"))
    for model in (mine, other):
        for call in calls.values():
            await call(model)
        model.caller.answer = "declined"

    for grant in [each for each in await ask("remembered.list") if each["conversation"] == "mine"]:
        assert f"remembered.{grant['kind']}" in ENGLISH
        assert "`" not in grant["what"]
        call = calls.pop(grant["kind"])
        await call(mine)
        for _ in range(2):
            await ask("remembered.end", grant=grant["id"])
        assert audit.recent(1)[0].command.startswith("end the leave to")
        with pytest.raises(NotApprovedError):
            await call(mine)
        await call(other)
    assert not calls
    assert [each["conversation"] for each in await ask("remembered.list")] == ["other"] * 7
