"""Putting the bundle into the harness's profiles."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from farhand import store
from farhand.harness import runtime

NAME = "dsh-farhand"
_BUNDLE = Path(__file__).with_name("bundle")


def install(home: Path) -> list[Path]:
    """Install into `headless`, `web` and every other profile there is, and return their folders."""
    for name in ("headless", "web"):
        if not (home / "profiles" / name / "package.json").exists():
            arguments = [*runtime.command(), "--profile", name, "--dump-default-config"]
            subprocess.run(
                arguments, env={**os.environ, "DSH_HOME": str(home)}, capture_output=True, check=True
            )
    profiles = sorted(manifest.parent for manifest in home.glob("profiles/*/package.json"))
    for profile in profiles:
        copy = profile / "node_modules" / NAME
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(_BUNDLE, copy)
        (copy / "launch.json").write_text(json.dumps({"python": sys.executable, "home": str(store.home())}))
        manifest = json.loads((profile / "package.json").read_bytes())
        manifest.setdefault("dependencies", {})[NAME] = f"file:node_modules/{NAME}"
        if NAME not in (bundles := manifest["dsh"]["profile"]["bundles"]):
            bundles.append(NAME)
        store.write_atomically(profile / "package.json", json.dumps(manifest, indent=2).encode() + b"\n")
    return profiles
