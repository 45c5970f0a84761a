"""What a model is shown of a command's output."""

import pytest

from farhand import Client, InputError
from farhand.servers import registry
from tests.jobs.watching import once
from tests.support.cli import farhand

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
BAR = (
    r"printf '\033[31mthe real line\033[0m\n'; for i in $(seq 3000); do printf '\r%s %0200d' $i 0; done; echo"
)
LAST = f"the real line\n3000 {0:0200}\n"


async def test_a_progress_bar_leaves_its_last_state_and_the_cli_stays_exact(server, call):
    result = await call("remote_exec", server="box", command=BAR)

    assert (result.data["stdout"], result.data["stdout_truncated"]) == (LAST, False)
    assert result.text == f"{LAST}[exit code: 0]"
    assert farhand("exec", "box", BAR).stdout.count(f"{0:0200}") == 3000


async def test_so_it_does_in_a_job_whose_stored_log_stays_exact(server, call, client):
    job = await once(client, await client.jobs.start("box", BAR))

    waited = await call("remote_job", action="wait", id=job.id)
    log = await call("remote_job", action="log", id=job.id)

    assert (waited.data["output"], waited.data["skipped"]) == (LAST, 0)
    assert (log.data["output"], log.data["offset"], log.data["next_offset"]) == (LAST, 0, job.log_bytes)
    assert "\r" not in log.data["latest_output"]
    assert (await client.jobs.log(job.id, 0)).data.count(b"\r") == 3000


async def test_a_wait_sees_a_state_that_was_drawn_over(server, call, client):
    job = await once(client, await client.jobs.start("box", r"printf 'epoch 1\repoch 2\repoch 3'"))
    assert (await call("remote_job", action="wait", id=job.id, until="epoch 2")).data["matched"]


async def test_long_output_keeps_its_start_and_its_end(server, call):
    result = await call("remote_exec", server="box", command="seq 100000; seq 100000 >&2")

    for stream in ("stdout", "stderr"):
        text = result.data[stream]
        assert text.startswith("1\n2\n")
        assert text.endswith("\n99999\n100000\n")
        assert 65_000 < len(text) <= 65_536
        assert result.data[f"{stream}_truncated"] is True
    assert result.text.count("bytes are left out here]") == 2


@pytest.mark.parametrize("count", [9, 9000])
async def test_no_cut_shows_a_part_of_a_secret(server, call, configure, count):
    server.put("/srv/home/tokens", f"{TOKEN} " * count)
    for limit in (20, 95, 96, 130):
        configure(output_max_bytes=limit)
        result = await call("remote_exec", server="box", command="cat tokens")
        assert "a1B" not in result.text + str(result.data)
        assert "c3" not in result.text + str(result.data)


async def test_output_is_decoded_as_the_call_or_the_server_says(server, call, client, person):
    server.put("/srv/home/gbk", "中文\n".encode("gbk"))

    unnamed = await call("remote_exec", server="box", command="cat gbk")
    named = await call("remote_exec", server="box", command="cat gbk", encoding="GBK")
    assert "`encoding`" in unnamed.text
    assert "`encoding`" in unnamed.data["encoding_note"]
    assert named.text == "中文\n[exit code: 0]"
    for name in ("klingon", "base64", "utf-16"):
        with pytest.raises(InputError, match="encoding"):
            await call("remote_exec", server="box", command="touch x", encoding=name)
    assert person.questions == []

    farhand("server", "edit", "box", "--encoding", "gbk")
    job = await once(client, await client.jobs.start("box", "cat gbk"))
    assert (await call("ssh_exec", connection="box", command="cat gbk")).data["stdout"] == "中文\n"
    assert (await call("remote_job", action="log", id=job.id)).data["output"] == "中文\n"
    assert job.latest_output == "中文\n"
    assert client.config.server("root@box").encoding_unless() == "gbk"
    with pytest.raises(InputError, match="not a known encoding"):
        registry.update("box", encoding="klingon")


async def test_the_server_may_be_left_out_in_a_workspace(server, call):
    server.put("/srv/app/file", "")
    async with Client("box:/srv/app") as client:
        assert (await client.call_tool("remote_exec", {"command": "ls"})).data["stdout"] == "file\n"
    with pytest.raises(InputError, match="needs `server`"):
        await call("remote_exec", command="ls")
