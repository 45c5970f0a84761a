"""What a model is shown of a private key that a proved command or a search comes across."""

import pytest

from farhand.gate.redaction import redact
from tests.gate.made_up import certificate, private_key, shown_of
from tests.jobs.watching import once

KEY = private_key("rsa")


@pytest.fixture(autouse=True)
def tls(server):
    server.put("/srv/tls/site", KEY)
    server.put("/srv/tls/chain", certificate())


@pytest.mark.parametrize("command", ["grep -rn . tls", "cat -n tls/*", "head -n 9 tls/*", "tail tls/* | nl"])
async def test_a_command_shows_the_certificate_and_not_the_key(call, person, command):
    result = await call("remote_exec", server="box", command=command, cwd="/srv")

    assert person.questions == []
    assert shown_of(KEY, result.text + str(result.data)) == []
    assert shown_of(certificate(), result.text)


async def test_so_does_a_search(call):
    result = await call("remote_grep", pattern=".", path="ssh://box/srv/tls")

    assert len(result.data["matches"]) == (KEY + certificate()).count("\n")
    assert shown_of(KEY, result.text + str(result.data)) == []
    assert shown_of(certificate(), result.text)


async def test_output_that_is_cut_inside_the_key_shows_none_of_it(call, configure):
    configure(output_max_bytes=100)
    result = await call("remote_exec", server="box", command="head -n 9 /srv/tls/site")

    assert result.data["stdout"].endswith("here]\n[redacted]\n[redacted]\n[redacted]\n")
    assert shown_of(KEY, result.text) == []


async def test_a_log_that_is_read_in_pages_shows_none_of_it(call, client, configure):
    configure(output_max_bytes=150)
    job = await once(client, await client.jobs.start("box", "cat /srv/tls/site"))

    shown, offset = "", 0
    while offset < len(KEY):
        page = (await call("remote_job", action="log", id=job.id, offset=offset)).data
        shown, offset = shown + page["output"], page["next_offset"]

    assert shown == redact(KEY)
    assert shown_of(KEY, (await call("remote_job", action="log", id=job.id)).text) == []
