"""Stands in for `tailscale`, after its cmd/tailscale/cli/ssh.go. Its tailnet is the folder `$TAILNET`."""

import json
import os
import sys
from pathlib import Path

TAILNET = Path(os.environ["TAILNET"])


def ssh(destination, *rest):
    """It has no flags. What follows the destination goes to ssh, after options that therefore win."""
    if destination.startswith("-"):
        sys.exit(f"flag provided but not defined: {destination}")
    user, _, host = destination.partition("@")
    peers = json.loads((TAILNET / "status.json").read_text())["Peer"].values()
    for peer in peers:
        if host in (peer["DNSName"].rstrip("."), peer["DNSName"].partition(".")[0], *peer["TailscaleIPs"]):
            host = peer["DNSName"]
    keys = [f"{peer['DNSName']} {key}\n" for peer in peers for key in peer.get("sshHostKeys", ())]
    (TAILNET / "ssh_known_hosts").write_text("".join(keys))
    options = [
        f"UserKnownHostsFile {TAILNET}/ssh_known_hosts",
        "UpdateHostKeys no",
        "StrictHostKeyChecking yes",
        f"ProxyCommand busybox nc 127.0.0.1 {(TAILNET / 'port').read_text()}",  # for `tailscale nc %h %p`
    ]
    os.execvp("ssh", ["ssh", *(word for each in options for word in ("-o", each)), f"{user}@{host}", *rest])


with (TAILNET / "calls").open("a") as calls:
    print(sys.argv[1], file=calls)
if not (TAILNET / "status.json").exists():
    sys.exit("failed to connect to local tailscaled; it doesn't appear to be running")
if sys.argv[1:] == ["status", "--json"]:
    print((TAILNET / "status.json").read_text())
elif sys.argv[1] == "ssh":
    ssh(*sys.argv[2:])
else:
    sys.exit(f"tailscale: unknown subcommand: {sys.argv[1]}")
