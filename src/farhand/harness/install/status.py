"""Whether the profiles hold a plugin that works with this Farhand. Nothing is started or written."""

import os
import shlex

from farhand import __version__
from farhand.errors import ConfigError
from farhand.harness import runtime
from farhand.harness.install import bundle, manifest, profiles
from farhand.harness.install.profiles import Profile


def _fault(profile: Profile) -> str | None:
    version = bundle.read_json(profile.plugin / "package.json").get("version")
    python = bundle.read_json(profile.plugin / bundle.LAUNCH).get("python")
    if not version or bundle.NAME not in manifest.bundles(profile.read_manifest()):
        return "lacks the Farhand plugin"
    if version != __version__:
        return f"holds version {version} of the plugin, but this Farhand is {__version__}"
    if not isinstance(python, str):
        return "does not record which Python to start"
    if not os.path.exists(python):
        return f"starts the Python at {python}, which is gone"
    return None


def profile_problems() -> list[str]:
    """A sentence, with its fix, for each profile in which Farhand would not work."""
    problems = []
    for profile in profiles.existing(runtime.dsh_home()):
        try:
            if not profile.why_unsuited() and (fault := _fault(profile)):
                fix = f"farhand install --profile {shlex.quote(profile.name)}"
                problems.append(f"The harness profile {profile.name} {fault}. Run `{fix}`.")
        except ConfigError as error:
            problems.append(str(error))
    return problems


def is_current(profile: Profile) -> bool:
    """Whether installing again, the way it was installed, would change nothing."""
    if not profile.exists or (profile.home / profiles.LOCK).exists():
        return False
    return not _fault(profile) and bundle.read_files(profile.plugin) == bundle.files()
