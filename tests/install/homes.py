"""Harness homes as people have them, and a way to tell that nothing in one changed."""

import json
import os
import stat
import subprocess

BASE = "@deepseek-ai/dsh-base"
HEADLESS = (BASE, "@deepseek-ai/dsh-headless")


def contents(folder):
    """Every name under `folder` with its mode and its bytes. Links are not followed."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + files):
            mode = os.lstat(path).st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, folder)] = (mode, content)
    return found


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def commit(folder):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "All"]):
        subprocess.run([*git, *step], cwd=folder, check=True)


def manifest_text(bundles=HEADLESS):
    described = {"name": "mine", "dependencies": {}, "dsh": {"profile": {"bundles": list(bundles)}}}
    return json.dumps(described, indent=4) + "\n"


def make_profile(home, name, bundles=HEADLESS):
    """Returns its package.json."""
    return put(home / "profiles" / name / "package.json", manifest_text(bundles))


def add_plugin(home, profile, name, patch, code=""):
    """Make a profile that holds somebody else's bundle."""
    make_profile(home, profile, (*HEADLESS, name))
    folder = home / "profiles" / profile / "node_modules" / name
    package = {"name": name, "version": "1.0.0", "type": "module", "exports": "./index.js"}
    put(folder / "package.json", json.dumps({**package, "dsh": {"bundle": {"patch": "./patch.yml"}}}))
    put(folder / "patch.yml", json.dumps(patch))
    put(folder / "index.js", code)


def live_in(home):
    """Fill a home with what is not ours, including the file that the harness renames when it boots."""
    put(home / "settings.yaml", "theme: dark\n")
    put(home / "sessions/one.jsonl", "{}\n").chmod(0o600)
    add_plugin(home, "headless", "harmless", [])
    (home / "profiles/headless/package.json").chmod(0o640)


def bundles(home, profile):
    return json.loads((home / "profiles" / profile / "package.json").read_bytes())["dsh"]["profile"][
        "bundles"
    ]
