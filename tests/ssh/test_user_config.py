"""What the user's own ssh does keeps working, less what only suits a person at a terminal."""

import os
import subprocess
import tempfile

import pytest

from farhand.servers import config, registry
from farhand.ssh import command
from farhand.ssh.destination import Destination
from tests.support import processes


async def test_options_meant_for_a_person_are_set_aside(server, output_of, ssh_config, isolated):
    ssh_config(
        "RemoteCommand tmux attach",
        "RequestTTY force",
        "SessionType none",
        "StdinNull yes",
        "ForkAfterAuthentication yes",
        "PermitLocalCommand yes",
        f"LocalCommand touch {isolated}/ran",
        f"LocalForward 127.0.0.1:{server.port} 127.0.0.1:{server.port}",  # a port that is taken
        "ExitOnForwardFailure yes",
        "VisualHostKey yes",
        "LogLevel QUIET",
    )
    assert await output_of(r"printf 'a\n~.\nb'") == "a\n~.\nb"
    assert not (isolated / "ran").exists()


async def test_proxy_jump(server, start_jump, output_of, ssh_config):
    jump = start_jump()
    ssh_config("RemoteCommand tmux attach", "RequestTTY yes")
    ssh_config("Host gate", "HostName 127.0.0.1", f"Port {jump.port}", f"IdentityFile {jump.key}")
    ssh_config("Host inner", "HostName 127.0.0.1", "ProxyJump gate")
    registry.update("box", host="inner")

    assert await output_of("echo $TEST_SERVER") == str(server.folder)
    assert jump.logins() == 1
    processes.wait_until(lambda: not jump.connections())


@pytest.mark.parametrize(
    ("lines", "settings", "seconds"),
    [
        ([], {}, 15),
        (["ConnectTimeout 60"], {}, 75),
        (["ConnectTimeout 60"], {"connect_timeout_ms": 15_000}, 15),
        (["Host inner", "ProxyJump me@gate:2222", "Host gate", "ConnectTimeout 1m"], {}, 75),
    ],
)
async def test_connect_timeout_counts_unless_ours_is_set(ssh_config, configure, lines, settings, seconds):
    ssh_config(*lines)
    configure(**settings)
    ssh = await command.unattended(Destination("box", "inner"), config.load().settings, "")
    assert ssh.login_seconds == seconds
    assert f"-oConnectTimeout={seconds}" in ssh.argv


@pytest.mark.parametrize(("limit", "count"), [("10:30:100", 30), ("3", 8)], ids=["default", "strict"])
async def test_many_servers_behind_one_jump_host_all_run(
    server, start_jump, ssh_config, client, limit, count
):
    jump = start_jump(options=[f"MaxStartups {limit}"])
    ssh_config("Host gate", "HostName 127.0.0.1", f"Port {jump.port}", f"IdentityFile {jump.key}")
    behind = [server.described(f"web{n}", tags=["web"], options=["ProxyJump=gate"]) for n in range(count)]
    registry.add_all(behind, {})

    results = await client.run_each("tag:web", "echo up")

    assert [getattr(each, "stdout", each) for each in results.values()] == ["up\n"] * count


@pytest.fixture
def short_folder():
    """For sockets, whose paths are limited to about 100 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield folder


@pytest.fixture
def agent(client_key, short_folder, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", f"{short_folder}/agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", f"{short_folder}/agent"], stdout=-1) as process:
        try:
            process.stdout.readline()
            subprocess.run(["ssh-add", "-q", client_key], check=True)
            yield
        finally:
            process.terminate()


@pytest.mark.usefixtures("agent")
@pytest.mark.parametrize("driver", ["auto", "shell"])
async def test_the_agent_signs_in_and_is_forwarded_only_if_the_user_says_so(
    server, output_of, ssh_config, driver
):
    registry.update("box", identity=None, options=["IdentitiesOnly=no"], driver=driver)
    assert await output_of("echo ${SSH_AUTH_SOCK-none}") == "none"

    ssh_config("ForwardAgent yes")
    assert await output_of("ssh-add -L") == server.key.with_suffix(".pub").read_text().strip()


@pytest.mark.usefixtures("end_masters")
async def test_an_open_master_is_used_and_none_is_left_behind(
    server, output_of, ssh_config, isolated, short_folder
):
    ssh_config("ControlMaster auto", f"ControlPath {short_folder}/%p", "ControlPersist 5m")
    assert await output_of() == "/srv/home"
    assert not os.listdir(short_folder)

    ssh = ["ssh", "-F", isolated / "ssh_config", "-p", str(server.port), "127.0.0.1"]
    subprocess.run([*ssh, "-i", server.key, "true"], check=True)
    registry.update("box", identity=None)  # only the master can let us in now

    assert await output_of() == "/srv/home"
    assert server.logins() == 2
    assert subprocess.run([*ssh, "-O", "check"], capture_output=True, check=False).returncode == 0
