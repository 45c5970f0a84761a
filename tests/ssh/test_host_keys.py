import subprocess

import pytest

from tests.support.cli import farhand


@pytest.fixture
def changed_key(server, isolated):
    """The user knows another key for `box`."""
    known = f"[127.0.0.1]:{server.port} {server.key.with_suffix('.pub').read_text()}"
    (isolated / "known_hosts").write_text(known)


async def test_a_new_key_is_accepted_and_remembered(server, output_of, isolated):
    assert await output_of() == "/srv/home"
    assert (
        server.host_key.with_suffix(".pub").read_text().split()[1] in (isolated / "known_hosts").read_text()
    )


@pytest.mark.usefixtures("changed_key")
async def test_a_changed_key_is_refused_until_the_fix_is_run(server, failure_of, output_of, ssh_config):
    ssh_config("StrictHostKeyChecking no")  # only Farhand's own setting lets it through

    error = await failure_of()

    assert (error.kind, server.logins()) == ("host-key-changed", 0)
    subprocess.run(error.fix, shell=True, capture_output=True, check=True)
    assert await output_of() == "/srv/home"


@pytest.mark.usefixtures("changed_key")
def test_no_lets_a_changed_key_through_with_a_warning(configure):
    configure(strict_host_key_checking="no")
    finished = farhand("exec", "box", "pwd")
    assert finished.stdout == "/srv/home\n"
    assert "pose as your servers" in finished.stderr


@pytest.mark.parametrize(("ours", "theirs"), [("yes", "no"), ("accept-new", "yes"), ("no", "yes")])
async def test_a_yes_in_either_place_refuses_a_new_key(
    server, failure_of, configure, ssh_config, ours, theirs
):
    configure(strict_host_key_checking=ours)
    ssh_config(f"StrictHostKeyChecking {theirs}")

    error = await failure_of()

    assert (error.kind, server.logins()) == ("host-key-unknown", 0)
    assert error.fix.startswith("ssh -o StrictHostKeyChecking=ask ")
