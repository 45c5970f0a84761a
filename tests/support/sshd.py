"""A real ssh server on loopback whose sessions have a disk of their own.

Sessions see the folder `server.disk` as `/srv`, and nothing on the client does. A call that is
wrongly served locally therefore finds nothing. The login's home is `/srv/home`.
"""

import getpass
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from farhand.servers import registry
from farhand.servers.server import Server
from tests.support import processes
from tests.support.processes import TOOLS, program

KINDS = ("python", "python38", "shell", "busybox", "dropbear")
"""`shell` is GNU without Python; `busybox` has nothing but BusyBox; `dropbear` has Python."""

USERLANDS = {
    "python": {"kind": "python"},
    "shell": {"kind": "shell"},
    "busybox": {"kind": "busybox"},
    "mksh-bsdtar": {"kind": "shell", "swap": {"sh": "mksh", "tar": "bsdtar"}},
}
"""The servers that jobs and copies are tried on, as arguments of `SshServer`."""


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path


class SshServer:
    def __init__(
        self,
        folder,
        key,
        kind="python",
        *,
        shell=None,
        hide=(),
        swap=(),
        bwrap=(),
        options=(),
        unprivileged=False,
    ):
        """`options` are lines of sshd_config, which win over ours.

        Sessions lack the programs in `hide`, and `swap={"sh": "mksh"}` gives them one in another's place.
        `bwrap` holds more of its arguments, such as a mount. With `unprivileged`, file permissions bind
        the sessions even if the tests run as root.
        """
        assert kind in KINDS
        self.folder = folder
        self.key = key
        self.kind = kind
        self.disk = folder / "disk"
        self.home = self.disk / "home"
        self.home.mkdir(parents=True)
        self.log = folder / "server.log"
        self.user = getpass.getuser()
        self.port = processes.free_port()
        self.process = None
        stand_ins = dict.fromkeys([*hide, *(["python3"] if kind == "shell" else [])], "/dev/null")
        stand_ins |= {name: program(other) for name, other in dict(swap).items()}
        self._write_session(shell, stand_ins, [*bwrap, *(["--cap-drop", "ALL"] if unprivileged else [])])
        self._command = self._dropbear() if kind == "dropbear" else self._openssh(options)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        processes.wait_until(lambda: processes.is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        """Kill the server and its connections. What its sessions left running goes on."""
        daemons = self._daemons()
        self.process.kill()  # which may be the daemon itself
        processes.kill_all(daemons)
        self.process.wait()

    def close(self):
        processes.end_tree(self.process)
        processes.kill_all(self.session_processes())

    def connections(self):
        """The server's own processes for the connections that are open."""
        return processes.those(self._daemons(), lambda each: each.ppid() != self.process.pid)

    def session_processes(self):
        """Everything that a session started and that still runs."""
        return processes.with_variable("TEST_SERVER", str(self.folder))

    def logins(self):
        log = self.log.read_text()
        return log.count("Accepted ") + log.count("auth succeeded")

    def local(self, path):
        """Where the test itself finds what the server calls `path`."""
        return self.disk / Path(path).relative_to("/srv")

    def put(self, path, content):
        """Create a file on the server, behind Farhand's back."""
        file = self.local(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def described(self, alias="box", **fields):
        address = {"host": "127.0.0.1", "port": self.port, "user": self.user, "identity": str(self.key)}
        return Server.checked(alias=alias, **{**address, **fields})

    def register(self, alias="box", **fields):
        registry.add(self.described(alias, **fields))
        return self

    def _daemons(self):
        below = processes.descendants(self.process.pid)
        return processes.those(below, lambda each: each.name().startswith(("sshd", "dropbear")))

    def _write_session(self, shell, stand_ins, more):
        path = "/usr/bin:/bin"
        mounts = ["--dev-bind", "/", "/"]
        if self.kind == "busybox":
            mounts, shell = self._busybox_root(), "/bin/sh"
        if self.kind == "python38":
            assert (TOOLS / "python38/bin/python3").exists(), "Python 3.8 is not installed: run scripts/setup"
            path = f"{TOOLS}/python38/bin:{path}"
        mounts += ["--bind", self.disk, "/srv", "--tmpfs", "/etc/profile.d", "--chdir", "/srv/home"]
        for name, stand_in in stand_ins.items():
            mounts += ["--ro-bind", stand_in, os.path.realpath(shutil.which(name, path=path))]
        shell = shell or "/bin/bash"
        enter = shlex.join(map(str, [program("bwrap"), *mounts, *more, shell]))
        self._session = self.folder / "session"
        self._session.write_text(
            "#!/bin/sh\n"
            f"export HOME=/srv/home SHELL={shell} PATH={path} TEST_SERVER={self.folder}\n"
            f'[ -z "$SSH_ORIGINAL_COMMAND" ] && exec {enter} -l\n'
            f'exec {enter} -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        self._session.chmod(0o755)

    def _busybox_root(self):
        binaries = self.folder / "bin"
        binaries.mkdir()
        shutil.copy(program("busybox"), binaries)
        for applet in subprocess.check_output([program("busybox"), "--list"], text=True).split():
            if applet != "busybox":
                (binaries / applet).symlink_to("busybox")
        shared = [
            word for path in ("/lib", "/lib64", "/etc/passwd") for word in ("--ro-bind-try", path, path)
        ]
        system = ["--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp"]
        return ["--ro-bind", binaries, "/bin", *shared, *system]

    def _account(self):
        """Arguments that give the daemon an account whose shell and home are not the real user's."""
        account = self.folder / "account"
        (account / ".ssh").mkdir(parents=True, mode=0o700)
        shutil.copy(f"{self.key}.pub", account / ".ssh/authorized_keys")
        others = [
            line
            for line in Path("/etc/passwd").read_text().splitlines()
            if not line.startswith(f"{self.user}:")
        ]
        ours = f"{self.user}:x:{os.getuid()}:{os.getgid()}::{account}:/bin/sh"
        (self.folder / "passwd").write_text("\n".join([ours, *others, ""]))
        return [program("bwrap"), "--dev-bind", "/", "/", "--ro-bind", self.folder / "passwd", "/etc/passwd"]

    def _openssh(self, options):
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.host_key = make_key(self.folder / "host_key")
        settings = [
            *options,
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {self.host_key}",
            f"ForceCommand {self._session}",
            f"SetEnv TEST_SERVER={self.folder}",  # also for a ForceCommand in `options`
            "KexAlgorithms curve25519-sha256,curve25519-sha256@libssh.org",  # the default costs 0.1 s a login
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
            "PermitRootLogin yes",
            "MaxStartups 200",
            "StrictModes no",
            "PidFile none",
        ]
        (self.folder / "sshd_config").write_text("\n".join([*settings, ""]))
        return [*self._account(), program("sshd"), "-D", "-e", "-f", self.folder / "sshd_config"]

    def _dropbear(self):
        self.host_key = self.folder / "host_key"
        subprocess.run(
            [program("dropbearkey"), "-t", "ed25519", "-f", self.host_key], capture_output=True, check=True
        )
        listen = ["-p", f"127.0.0.1:{self.port}", "-P", self.folder / "pid"]
        return [
            *self._account(),
            program("dropbear"),
            "-F",
            "-E",
            "-r",
            self.host_key,
            *listen,
            "-c",
            self._session,
        ]
