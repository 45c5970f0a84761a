"""The real harness with the plugin installed, talking to a scripted model and to nothing else."""

import json
import os
import subprocess
from pathlib import Path

from farhand.harness import runtime
from tests.support import processes
from tests.support.model import ScriptedModel

_NETWORK_ROWS = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "session-title-llm",
)


class Harness:
    def __init__(self, folder):
        self.folder = folder
        self.model = ScriptedModel()
        self.patches = [{"id": row, "disabled": True} for row in _NETWORK_ROWS]
        self.finished = None
        self._questions = folder / "questions.jsonl"

    def environment(self, mode="workspace-write"):
        return {
            **os.environ,
            "DSH_PERMISSION_MODE": mode,
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DSH_TELEMETRY_OTLP_URL": self.model.url,
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": "scripted",
            "TEST_HARNESS": str(self.folder),
        }

    def command(self, profile, *arguments, patches=()):
        patch = self.folder / "patch.yml"
        patch.write_text(json.dumps([*self.patches, *patches]))
        return [*runtime.command(), "--profile", profile, "--patch", patch, *arguments]

    def run(self, cwd, *steps, mode="workspace-write", answers=None, check=True, options=()):
        """Play a script in a headless conversation in `cwd`, and return the results of its tool calls.

        `answers` stands in for the page's approval card: `allowed-once` or `rejected`, one for each prompt.
        """
        self.model.play(*steps)
        self._questions.write_text("")
        patches = []
        if answers is not None:
            config = {"answers": answers, "log": str(self._questions)}
            answerer = str(Path(__file__).with_name("answerer.mjs"))
            patches = [{"insert": [{"id": "answerer", "name": answerer, "config": config}]}]
        self.finished = subprocess.run(
            self.command("headless", *options, "Go.", patches=patches),
            cwd=cwd,
            env=self.environment(mode),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        assert not check or self.finished.returncode == 0, self.finished.stderr
        return self.model.results

    @property
    def questions(self):
        """What the last run's approval prompts said."""
        return [json.loads(line) for line in self._questions.read_text().splitlines()]

    def processes(self):
        return processes.with_variable("TEST_HARNESS", str(self.folder))

    def close(self):
        processes.kill_all(self.processes())
        self.model.close()
