"""Start the practice server, open the sample project on it, and run the web UI until it is stopped."""

import asyncio
import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import asyncssh
import yaml

from demo import guide
from demo.server import USER, practice_server
from demo.tour import Tour
from farhand.servers.confinement import Confinement

_HERE = Path(__file__).parent
_ALIAS = "practice"
_ROWS_LEFT_OUT = (
    # What reports to DeepSeek.
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    # What the embedded harness lacks a package for, and says so with a stack trace.
    "office-to-pdf",
)
_GRACE_S = 8

_TOUR_KEY = "FARHAND_TOUR_KEY"
"""The harness wants a key for every model. The tour's is no secret."""

_WELCOME = """
The workspace `practice: shop` is a sample project on a practice ssh server. That server is this
machine, and its commands run as you. Press Ctrl-C to stop: the server, its keys, the project and
your conversations are then deleted.

Its files and a terminal are in the page's right sidebar.
The sandbox is {sandbox}.
"""
_WITH_A_KEY = """\
Try asking: "The nightly report fails. Find out why, fix it, and run the tests."
Then: "Move it to five o'clock", "Undo that", and "Serve the shop's site, and give me its address."
"""
_NO_KEY = """\
There is no model key, so the page offers a scripted tour: send any message to begin. The script is
not an AI, but its tool calls are real. For a real agent, start again with DEEPSEEK_API_KEY set, or
add a key in the page (More > Settings > Models) and choose its model.
"""


class StepFailedError(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


def _environment(root: Path) -> dict[str, str]:
    """Nothing of the person's own Farhand, harness or ssh set-up is read or written."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("FARHAND_", "DSH_"))
    }
    return {
        **inherited,
        "PATH": os.pathsep.join((str(Path(sys.executable).parent), *os.get_exec_path())),  # the embedded dsh
        "FARHAND_HOME": str(root / "farhand"),
        "FARHAND_SSH_CONFIG_PATH": str(root / "ssh_config"),
        _TOUR_KEY: "scripted",
        "DSH_HOME": str(root / "dsh"),
        "DSH_TELEMETRY_MODE": "DISABLED",
        "PKG_NATIVE_CACHE_PATH": str(root),
        "TMPDIR": str(root / "tmp"),
    }


async def _farhand(root: Path, *arguments: str, capture: bool = False) -> str:
    """Run a command as a person would. If we are stopped meanwhile, it is stopped and waited for."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "farhand", *arguments),
        cwd=root,
        env=_environment(root),
        stdin=DEVNULL,
        stdout=PIPE if capture else None,
        start_new_session=True,
    )
    try:
        output, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            await asyncio.wait_for(process.wait(), _GRACE_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise StepFailedError(process.returncode)
    return os.fsdecode(output or b"").removesuffix("\n")


def _write_ssh_files(root: Path, key: asyncssh.SSHKey) -> None:
    (root / "key").touch(mode=0o600)
    key.write_private_key(root / "key")
    (root / "ssh_config").write_text(
        f'IdentityFile "{root}/key"\nIdentitiesOnly yes\nIdentityAgent none\n'
        f'UserKnownHostsFile "{root}/known_hosts"\nGlobalKnownHostsFile /dev/null\n'
    )


def _write_patch(root: Path, mirror: str) -> Path:
    config = {"path": mirror, "title": f"{_ALIAS}: shop"}
    patches = [
        *({"id": row, "disabled": True} for row in _ROWS_LEFT_OUT),
        {"insert": [{"id": "demo-workspace", "name": str(_HERE / "workspace.mjs"), "config": config}]},
    ]
    patch = root / "patch.yml"
    patch.write_text(json.dumps(patches, ensure_ascii=False), encoding="utf-8")
    return patch


async def _sandbox(root: Path) -> Confinement:
    """As far as this machine enforces it."""
    info = json.loads(await _farhand(root, "server", "info", _ALIAS, "--json", capture=True))
    return Confinement.of("on", tuple(info["facts"]["sandbox_gaps"]))


def _offer_the_tour(root: Path, url: str) -> None:
    """As settings of the profile, which the page can change. It could not change a `--patch`."""
    provider = {
        "displayName": "Farhand's demo",
        "api": "anthropic-messages",
        "baseURL": url,
        "apiKeyEnv": _TOUR_KEY,
        "models": [{"id": "tour", "name": guide.NAME}],
    }
    settings = [
        {"id": "llm-pi-ai", "config": {"providers": {"demo": provider}}},
        {"id": "agent-default-model", "config": {"provider": "demo", "model": "tour"}},
    ]
    (root / "dsh/profiles/web/cordis.patch.yml").write_text(yaml.safe_dump(settings), encoding="utf-8")


async def _demonstrate(root: Path, arguments: list[str]) -> None:
    key = asyncssh.generate_private_key("ssh-ed25519")
    _write_ssh_files(root, key)
    (root / "tmp").mkdir()
    shutil.copytree(_HERE / "home", root / "server")
    async with AsyncExitStack() as stack:
        port = await stack.enter_async_context(practice_server(root / "server", key))
        login = (f"{USER}@127.0.0.1", "--port", str(port))
        await _farhand(root, "server", "add", _ALIAS, *login, "--sandbox", "on", capture=True)
        mirror = await _farhand(root, "open", f"{_ALIAS}:shop", capture=True)
        sandbox = await _sandbox(root)
        await _farhand(root, "install", "--profile", "web")
        print(_WELCOME.format(sandbox=sandbox.summary))
        if os.environ.get("DEEPSEEK_API_KEY", "").strip():
            print(_WITH_A_KEY, flush=True)
        else:
            _offer_the_tour(root, stack.enter_context(closing(guide.Guide(Tour(sandbox)))).url)
            print(_NO_KEY, flush=True)
        # Any free port, since the person's own harness may have the usual one. A later --port wins.
        await _farhand(root, "web", "--patch", str(_write_patch(root, mirror)), "--port", "0", *arguments)


async def main(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="farhand-demo-") as root:
        work = asyncio.create_task(_demonstrate(Path(root).resolve(), arguments))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Only once: a second Ctrl-C must not cut the cleaning up short.
            asyncio.get_running_loop().add_signal_handler(number, lambda: work.cancelling() or work.cancel())
        try:
            await work
        except StepFailedError as failure:  # which has said why
            return failure.code
        except asyncio.CancelledError:
            pass
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
