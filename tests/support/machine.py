"""An ssh server with accounts of its own, where sudo and Podman are real.

Under bubblewrap nothing can gain rights, so this one gets a mount namespace with a private `/etc` instead.
That needs root. The login is `op`, whose home is `/srv/home`. Root's is `/srv/root`.
"""

import os
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

from farhand.servers import registry
from farhand.servers.server import Server
from tests.support import processes
from tests.support.processes import program
from tests.support.sshd import SshServer, make_key

OP, WEB = 4242, 4243
PASSWORD = "c0rrect h'orse $(id) \\n"
WITH_PASSWORD, WITHOUT_PASSWORD = "op ALL=(ALL) ALL", "op ALL=(ALL) NOPASSWD: ALL"

_PAM = """
auth required pam_faillock.so preauth
auth [success=1 default=bad] pam_unix.so nodelay
auth [default=die] pam_faillock.so authfail nodelay
auth sufficient pam_faillock.so authsucc
account required pam_unix.so
session required pam_permit.so
"""
_PODMAN = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "none"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
_STORAGE = """
[storage]
driver = "vfs"
runroot = "/run/containers"
graphroot = "/run/images"
"""


@cache
def _hashed():
    return subprocess.check_output(["openssl", "passwd", "-6", "-stdin"], input=PASSWORD, text=True).strip()


class Machine(SshServer):
    def __init__(self, folder, key, *, sudoers=WITHOUT_PASSWORD, login="op", without_rights=()):
        """Not even root has the capabilities in `without_rights`."""
        assert os.getuid() == 0, "a server with real sudo needs root"
        self.folder, self.key, self.kind, self.user = folder, key, "python", login
        self.disk, self.etc, self.log = folder / "disk", folder / "etc", folder / "server.log"
        self.home = self.disk / ("root" if login == "root" else "home")
        for name, owner in (("root", 0), ("home", OP)):
            (self.disk / name).mkdir(parents=True)
            os.chown(self.disk / name, owner, owner)
        self.port, self.containers = processes.free_port(), []
        self._write_etc()
        self.allow(sudoers)
        self._command = self._daemon(without_rights)
        self.start()

    def allow(self, *rules):
        defaults = "Defaults env_reset, use_pty, !fqdn, !syslog, logfile=/run/sudo.log, env_file=/etc/marked"
        path = "Defaults secure_path=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        (self.etc / "sudoers").write_text("\n".join([defaults, path, "root ALL=(ALL) ALL", *rules, ""]))

    def inside(self, *words, check=True):
        """Run a program there as root, behind Farhand's back."""
        enter = ["nsenter", f"--mount=/proc/{self.process.pid}/ns/mnt", "env", "-i", "HOME=/srv/root"]
        done = subprocess.run(
            [*enter, "PATH=/usr/sbin:/usr/bin", *map(str, words)], capture_output=True, text=True, check=False
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def wrong_passwords(self):
        """As counted by the module that would lock the account at three."""
        return self.inside("faillock", "--user", "op").count(" V\n")

    def run_container(self, name, *options, with_shell=True):
        """BusyBox, and the machine's `/srv`. Returns its root folder."""
        root = self.folder / f"rootfs-{name}"
        for each in ("bin", "etc", "root", "tmp"):
            (root / each).mkdir(parents=True)
        (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
        shutil.copy(program("busybox"), root / "bin")
        for applet in subprocess.check_output([program("busybox"), "--list"], text=True).split():
            if applet != "busybox" and (with_shell or applet == "sleep"):
                (root / "bin" / applet).symlink_to("busybox")
        shared = [f"--volume={each}:{each}:ro" for each in ("/lib", "/lib64") if os.path.exists(each)]
        flags = ["--name", name, "--stop-timeout=0", f"--env=TEST_SERVER={self.folder}", "--volume=/srv:/srv"]
        self.containers.append(name)
        self.inside("podman", "run", "-d", *flags, *shared, *options, "--rootfs", root, "sleep", "3000")
        return root

    def close(self):
        if self.containers and self.process.poll() is None:
            self.inside("podman", "rm", "--force", "--time=0", *self.containers, check=False)
        super().close()

    def _write_etc(self):
        subprocess.run(["cp", "-a", "/etc", self.etc], check=True)
        shutil.rmtree(self.etc / "profile.d")
        system = [line for line in Path("/etc/passwd").read_text().splitlines() if line.startswith("sshd:")]
        accounts = [
            "root:x:0:0::/srv/root:/bin/bash",
            f"op:x:{OP}:{OP}::/srv/home:/bin/bash",
            f"web:x:{WEB}:{WEB}::/nonexistent:/usr/sbin/nologin",
        ]
        files = {
            "passwd": "\n".join([*accounts, *system, ""]),
            "group": f"root:x:0:\nop:x:{OP}:\nweb:x:{WEB}:\n",
            "shadow": f"root:*:19000::::::\nweb:*:19000::::::\nop:{_hashed()}:19000::::::\n",
            "hosts": f"127.0.0.1 localhost {os.uname().nodename}\n",
            "marked": f"TEST_SERVER={self.folder}\n",
            "keys": Path(f"{self.key}.pub").read_text(),
            "pam.d/sudo": _PAM,
            "containers/containers.conf": _PODMAN,
            "containers/storage.conf": _STORAGE,
        }
        for name, text in files.items():
            (self.etc / name).unlink(missing_ok=True)  # it may be a link to the real machine's file
            (self.etc / name).write_text(text)
        for secret in ("sudoers", "shadow"):
            (self.etc / secret).chmod(0o640)

    def _daemon(self, without_rights):
        self.host_key = make_key(self.folder / "host_key")
        settings = [
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {self.host_key}",
            f"SetEnv TEST_SERVER={self.folder}",
            "AuthorizedKeysFile /etc/keys",
            "KexAlgorithms curve25519-sha256",
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
            "PermitRootLogin yes",
            "StrictModes no",
            "PidFile none",
        ]
        (self.folder / "sshd_config").write_text("\n".join([*settings, ""]))
        dropped = ["setpriv", "--bounding-set", ",".join(f"-{each}" for each in without_rights)]
        daemon = [
            *dropped * bool(without_rights),
            program("sshd"),
            "-D",
            "-e",
            "-f",
            self.folder / "sshd_config",
        ]
        steps = [
            ["mount", "--bind", self.etc, "/etc"],
            ["mount", "--bind", self.disk, "/srv"],
            *(["mount", "-t", "tmpfs", "-o", "mode=755", "none", each] for each in ("/run", "/var/lib")),
            ["mount", "-t", "tmpfs", "none", "/dev/shm"],
            ["mkdir", "/run/sshd", "/run/faillock"],
            # It would talk to whatever engine the real machine has.
            *([["mount", "--bind", "/dev/null", docker]] if (docker := shutil.which("docker")) else []),
            ["exec", *daemon],
        ]
        program("sudo"), program("podman")
        return ["unshare", "--mount", "sh", "-ec", "\n".join(shlex.join(map(str, step)) for step in steps)]


def register_hop(alias, **fields):
    registry.add(Server.checked(alias=alias, **fields))
