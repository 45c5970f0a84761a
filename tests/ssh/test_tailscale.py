"""Tailscale, scripted. No test dials a tailnet address: the script leads every name to our own sshd."""

import json
import sys
from pathlib import Path

import pytest

from farhand.errors import ConnectError
from farhand.servers import config, describing, registry
from farhand.servers.server import Server
from farhand.ssh import command, tailscale
from farhand.ssh.destination import Destination
from tests.support.cli import farhand


def peer(name, number, **fields):
    return {
        "HostName": name.title(),
        "DNSName": f"{name}.tail0.ts.net.",
        "OS": "linux",
        "TailscaleIPs": [f"100.64.0.{number}"],
        "Online": True,
        "LastSeen": "0001-01-01T00:00:00Z",
        **fields,
    }


class Tailnet:
    def __init__(self, folder):
        self.folder = folder
        self.set()

    def set(self, keys=("ssh-ed25519 AAAA",), **status):
        peers = [
            peer("web", 1, sshHostKeys=keys),
            peer("laptop", 2, Online=False, LastSeen="2025-03-01T10:00:00Z"),
            peer("guest", 3, ShareeNode=True),
        ]
        status = {"BackendState": "Running", "Peer": dict(enumerate(peers)), **status}
        (self.folder / "status.json").write_text(json.dumps(status))

    def lead_to(self, server):
        self.set(keys=[server.host_key.with_suffix(".pub").read_text().strip()])
        (self.folder / "port").write_text(str(server.port))
        return server.described(host="web", port=None, transport="tailscale")


@pytest.fixture
def tailnet(isolated, monkeypatch):
    script = Path(__file__).with_name("scripted_tailscale.py")
    (isolated / "tailscale").write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{script}" "$@"\n')
    (isolated / "tailscale").chmod(0o755)
    monkeypatch.setenv("FARHAND_TAILSCALE_BIN", str(isolated / "tailscale"))
    monkeypatch.setenv("TAILNET", str(isolated))
    return Tailnet(isolated)


async def program_for(host, **fields):
    """What would be started. Nothing is."""
    ssh = await command.unattended(Destination("box", host, **fields), config.load().settings, "true")
    return Path(ssh.argv[0]).name


@pytest.mark.usefixtures("tailnet")
def test_peers_are_listed_with_who_runs_tailscale_ssh():
    rows = [line.split() for line in farhand("server", "peers").stdout.splitlines()[1:]]
    assert rows == [
        ["laptop", "laptop.tail0.ts.net", "100.64.0.2", "linux", "offline", "no"],
        ["web", "web.tail0.ts.net", "100.64.0.1", "linux", "online", "yes"],
    ]
    listed = json.loads(farhand("server", "peers", "--json").stdout)
    assert [each["last_seen"] for each in listed] == ["2025-03-01T10:00:00Z", None]


@pytest.mark.parametrize(
    ("host", "badges"),
    [
        ("web.tail0.ts.net", ["tailnet"]),
        ("100.64.0.1", ["tailnet"]),
        ("100.128.0.1", []),
        ("ts.net.example", []),
    ],
)
@pytest.mark.usefixtures("tailnet")
async def test_a_tailnet_host_is_badged_but_uses_plain_ssh(host, badges):
    assert describing.badges(Server(alias="box", host=host)) == badges
    assert await program_for(host) == "ssh"


@pytest.mark.parametrize(("host", "transport"), [("100.64.0.2", "ssh"), ("laptop", "tailscale")])
@pytest.mark.usefixtures("tailnet")
async def test_an_offline_peer_is_named_before_any_attempt(host, transport):
    with pytest.raises(ConnectError, match="peer laptop is offline, last seen 2025-03-01"):
        await program_for(host, transport=transport)


async def test_without_tailscale_only_its_own_transport_fails():
    assert await program_for("100.64.0.2") == "ssh"
    with pytest.raises(ConnectError, match="Tailscale is not installed"):
        await program_for("web", transport="tailscale")


def test_a_tailscale_that_is_signed_out_stopped_or_dead_says_so(tailnet):
    settings = config.load().settings
    tailnet.set(BackendState="NeedsLogin", AuthURL="https://login.example/a/1", Peer=None)
    with pytest.raises(ConnectError, match=r"Sign in at:\s+https://login.example/a/1"):
        tailscale.peers(settings)
    tailnet.set(BackendState="Stopped")
    with pytest.raises(ConnectError, match="tailscale up"):
        tailscale.peers(settings)
    (tailnet.folder / "status.json").unlink()
    with pytest.raises(ConnectError, match="doesn't appear to be running"):
        tailscale.peers(settings)


async def test_tailscale_ssh_gets_our_options_after_the_destination(
    tailnet, start_server, output_of, ssh_config
):
    ssh_config("RemoteCommand tmux attach")
    registry.add(tailnet.lead_to(start_server()))
    assert await output_of() == "/srv/home"
    assert (tailnet.folder / "calls").read_text().split() == ["status", "ssh"]


async def test_a_password_works_through_tailscale_ssh(tailnet, start_password_server, output_of):
    registry.add(tailnet.lead_to(start_password_server("hunter2")), "hunter2")
    assert await output_of() == "/srv/home"


async def test_its_own_host_key_checking_wins(tailnet, start_server, failure_of, configure):
    configure(strict_host_key_checking="no")
    registry.add(tailnet.lead_to(start_server()))
    tailnet.set(keys=[])

    error = await failure_of()

    assert (error.kind, error.fix) == ("host-key-unknown", "farhand server edit box --no-tailscale")
