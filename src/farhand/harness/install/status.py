"""Whether the profiles hold a plugin that works with this Farhand. Nothing is started or written."""

import os
import shlex
from pathlib import Path

from farhand import __version__
from farhand.errors import ConfigError
from farhand.harness import runtime
from farhand.harness.install import bundle, profiles
from farhand.harness.install.profiles import Profile


def _fault(profile: Profile) -> str | None:
    version = bundle.read_json(profile.plugin / "package.json").get("version")
    python = bundle.read_json(profile.plugin / bundle.LAUNCH).get("python")
    if not version or not profile.lists_the_plugin:
        return "lacks the Farhand plugin"
    if profile.is_added:
        return None
    if version != __version__:
        return f"holds version {version} of the plugin, but this Farhand is {__version__}"
    if not isinstance(python, str):
        return "does not record which Python to start"
    if not os.path.exists(python):
        return f"starts the Python at {python}, which is gone"
    return None


def home_in_use() -> Path:
    """The usual home, unless only that of `--embedded` holds the plugin."""
    homes = runtime.dsh_home(), runtime.embedded_home()
    return next(filter(profiles.hold_the_plugin, homes), homes[0])


def profile_problems() -> list[str]:
    """A sentence, with its fix, for each profile in which Farhand would not work."""
    problems, home = [], home_in_use()
    flag = " --embedded" if home == runtime.embedded_home() else ""
    for profile in profiles.existing(home):
        try:
            if not profile.why_unsuited() and (fault := _fault(profile)):
                fix = f"farhand install{flag} --profile {shlex.quote(profile.name)}"
                problems.append(f"The harness profile {profile.name} {fault}. Run `{fix}`.")
        except ConfigError as error:
            problems.append(str(error))
    return problems


def is_current(profile: Profile) -> bool:
    """Whether installing again, the way it was installed, would change nothing."""
    if not profile.exists or (profile.home / profiles.LOCK).exists():
        return False
    return not _fault(profile) and (profile.is_added or bundle.read_files(profile.plugin) == bundle.files())
