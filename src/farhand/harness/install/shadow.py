"""A throwaway harness home that stands in for one profile.

The harness writes to its home whatever it is asked: it renames settings.yaml, rewrites cordis.yml,
and stores ids and logs. So it is never run in the user's. Credentials and sessions stay behind.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from farhand.harness import runtime
from farhand.harness.install.profiles import Profile
from farhand.harness.install.transaction import InstallError, link_folder, uninterrupted

PATIENCE_S = 120


def _link_packages(real: Path, modules: Path) -> None:
    """One link for each: the harness gives a package its peers only if it is linked that way."""
    modules.mkdir(parents=True, exist_ok=True)
    for package in real.glob("*"):
        if package.name.startswith("@"):
            _link_packages(package, modules / package.name)
        elif package.is_dir() and not package.name.startswith("."):
            link_folder(modules / package.name, package)


class Shadow:
    def __init__(self, real: Profile, scratch: Path) -> None:
        self.real = real
        self.scratch = scratch
        self.profile = Profile(scratch / "dsh", real.name)
        self.profile.folder.mkdir(parents=True)
        if (patch := real.home / "cordis.patch.yml").exists():
            shutil.copyfile(patch, self.profile.home / patch.name)
        _link_packages(real.home / "profiles/node_modules", self.profile.home / "profiles/node_modules")
        for entry in real.folder.glob("[!.]*"):
            copy = self.profile.folder / entry.name
            if entry.name == "node_modules":
                _link_packages(entry, copy)
            elif entry.is_dir():
                link_folder(copy, entry)
            elif entry.is_file():
                shutil.copyfile(entry, copy)
        if real.plugin.is_dir() and not real.is_linked:  # a copy finds its peers another way: try that one
            self.profile.plugin.unlink()
            shutil.copytree(real.plugin, self.profile.plugin, ignore=shutil.ignore_patterns(".*"))
        self._running = ExitStack()

    def start(self, *arguments: str) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("DEEPSEEK_")}
        environment = {
            **inherited,
            "DSH_HOME": str(self.profile.home),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "FARHAND_HOME": str(self.scratch / "farhand"),
            "PKG_NATIVE_CACHE_PATH": str(self.scratch),  # where the embedded harness unpacks its add-ons
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.scratch)),
        }
        # An interrupt while it starts would leave a harness that nothing ends.
        with (
            uninterrupted(),
            (self.scratch / "stdout").open("wb") as stdout,
            (self.scratch / "stderr").open("wb") as stderr,
        ):
            self._process = subprocess.Popen(
                [*runtime.command(self.real.home), *arguments],
                cwd=self.scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            self._running.callback(self._end)

    def finish(self, doing: str) -> str:
        """Wait for the harness, and return what it printed. `doing` completes "The harness could not"."""
        try:
            code = self._process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            raise InstallError(f"The harness could not {doing} within {PATIENCE_S} seconds.") from None
        finally:
            self.close()
        if code:
            raise InstallError(f"The harness could not {doing} (exit code {code}).{self.complaints()}")
        return (self.scratch / "stdout").read_text(encoding="utf-8", errors="replace")

    def complaints(self) -> str:
        """The start of what it wrote to stderr, less stack frames, and naming the user's own files."""
        text = (self.scratch / "stderr").read_text(encoding="utf-8", errors="replace")
        text = text.partition("Full diagnostics:")[0].replace(str(self.profile.home), str(self.real.home))
        lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("at ")]
        return "".join(f"\n  {line[:500]}" for line in lines[:20])

    def _end(self) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._running.close()


@contextmanager
def shadows(profiles: Sequence[Profile]) -> Iterator[list[Shadow]]:
    """One for each profile. Whatever they started has ended when the block does."""
    with ExitStack() as stack:
        made = []
        for profile in profiles:
            scratch = tempfile.TemporaryDirectory(prefix="farhand-install-", ignore_cleanup_errors=True)
            made.append(Shadow(profile, Path(stack.enter_context(scratch)).resolve()))
            stack.callback(made[-1].close)
        yield made
