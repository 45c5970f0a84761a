"""Installing and uninstalling: check, change, verify, and on any failure put everything back."""

import codecs
import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from farhand import __version__, store
from farhand.errors import ConfigError
from farhand.harness.install import bundle, checks, manifest, profiles
from farhand.harness.install.profiles import Profile
from farhand.harness.install.survey import Survey, survey
from farhand.harness.install.transaction import InstallError, Transaction, sweep, transaction
from farhand.harness.install.verify import verify
from farhand.servers import config
from farhand.workspace.mirrors import Workspaces

Mark = Literal["done", "note", "warning"]
Effect = Literal["nothing", "kept", "reload", "restart"]
"""What a running harness needs before it sees a change."""

_SHIPPED = (*profiles.ALWAYS, "acp", "sdk")
_DRY_RUN = "This was a dry run. Nothing was written."
_ADVICE: dict[Effect, str] = {
    "restart": "If the harness is running, restart it. `farhand web` starts it.",
    "reload": "Only the page changed: reload it in the browser. The harness can keep running.",
    "kept": "Nothing was changed, so there is nothing to reload or restart.",
    "nothing": "Farhand was already up to date. There is nothing to reload or restart.",
}


@dataclass(frozen=True)
class Installer:
    home: Path
    report: Callable[[Mark, str], None]
    """Takes each line of the checklist."""
    names: Sequence[str] = ()
    """The profiles to change, if not all."""
    dry_run: bool = False

    def install(self, *, link: bool = False, enabled: bool | None = None) -> str:
        """Returns what the person should do next. `enabled` is the setting's new value, if it has one."""
        with transaction() as changes:
            self._check()
            self._take_turn(changes)
            suited = self._suited()
            added = [profile for profile in suited if profile.is_added and not link]
            surveys = survey([profile for profile in suited if profile not in added])
            if surveys:
                self.report("done", "No other plugin replaces the same providers")
            if link and not self.dry_run:  # a linked bundle looks for the record where it really is
                changes.write(bundle.SOURCE / bundle.LAUNCH, bundle.launch_record())
            effects = {self._install_into(each, changes, link) for each in surveys}
            effects |= {self._keep_added(profile, changes) for profile in added}
            if not self.dry_run:
                for each, tools in zip(surveys, verify(surveys), strict=True):
                    self.report(
                        "done", f"Booted {each.profile.name}: the providers and {len(tools)} tools load"
                    )
                changes.settle()
                if enabled is not None:  # the last step and a single rename, so it is never undone
                    with config.editing() as document:
                        document["enabled"] = enabled
        self._report_switch(enabled)
        if self.dry_run:
            return _DRY_RUN
        return next(advice for effect, advice in _ADVICE.items() if effect in effects)

    def uninstall(self) -> str:
        with transaction() as changes:
            if self.home.is_dir():
                self._take_turn(changes)
            changed = [profile for profile in self._chosen() if self._remove_from(profile, changes)]
        if not changed:
            return f"The plugin is not installed in {self.home}."
        self._warn_of_workspaces(changed)
        if self.dry_run:
            return _DRY_RUN
        for profile in changed:
            with suppress(OSError):  # only an empty one goes
                profile.plugin.parent.rmdir()
        return (
            f"Servers, jobs and settings are kept in {store.folder()}. If the harness is running, restart it."
        )

    def _check(self) -> None:
        self.report("done", checks.ssh())
        self.report("done", checks.writable("harness home", self.home))
        self.report("done", checks.writable("state folder", store.folder()))
        self.report("done", checks.harness(self.home))
        if older := checks.older_home(self.home):
            self.report("warning", older)
        if found := checks.tailscale(config.load().settings):
            self.report("done", found)
        else:
            self.report("note", "Tailscale: not found, and not required")

    def _take_turn(self, changes: Transaction) -> None:
        """Wait for any other installer in this home, and tidy up after one that was killed."""
        if self.dry_run:
            return
        if self.home.is_relative_to(store.folder()):
            store.make_folder()  # which must be private
        changes.lock(self.home / profiles.LOCK)
        for profile in self._chosen():
            if sweep(profile.plugin) | sweep(profile.manifest.resolve()):
                self.report("note", f"Profile {profile.name}: cleared what an interrupted run left")

    def _chosen(self) -> list[Profile]:
        if not self.names:
            return sorted({*profiles.existing(self.home), *(Profile(self.home, n) for n in profiles.ALWAYS)})
        chosen = sorted({Profile(self.home, name) for name in self.names})
        for profile in chosen:
            if not profile.exists and profile.name not in _SHIPPED:
                known = ", ".join(sorted({*_SHIPPED, *(each.name for each in profiles.existing(self.home))}))
                raise InstallError(f"There is no profile {profile.name} in {self.home} (there are: {known}).")
        return chosen

    def _suited(self) -> list[Profile]:
        suited = []
        for profile in self._chosen():
            if not (why := profile.why_unsuited()):
                suited.append(profile)
            elif self.names or profile.name in profiles.ALWAYS:
                raise InstallError(f"The profile {profile.name} cannot take the plugin: {why}.")
            else:
                self.report("note", f"Profile {profile.name}: left alone, as {why}")
        return suited

    def _install_into(self, surveyed: Survey, changes: Transaction, link: bool) -> Effect:
        profile = surveyed.profile
        old, new = bundle.read_files(profile.plugin), bundle.files()
        text = manifest.with_plugin(surveyed.manifest).encode()
        saved = profile.manifest.read_bytes() if profile.exists else b""
        same_kind = profile.is_linked == link
        if same_kind and old == new and saved == text:
            self.report("done", f"Profile {profile.name}: plugin {__version__} is up to date")
            return "restart" if link else "nothing"  # a linked bundle changes behind our back
        if not self.dry_run:
            for name, content in surveyed.missing.items():
                changes.write(profile.folder / name, content)
            if link:
                changes.put_link(profile.plugin, bundle.SOURCE)
            else:
                changes.put_folder(profile.plugin, new)
            if saved != text:  # last, because a running harness loads what it names at once
                changes.write(profile.manifest, text)
        done = "linked" if link else "updated" if old else "installed"
        self._report_change(profile, f"{__version__} {done}", f"{__version__} would be {done}")
        if saved.startswith(codecs.BOM_UTF8):
            self.report(
                "note", f"{profile.manifest} loses its byte order mark, which the harness cannot read"
            )
        in_the_browser = same_kind and saved == text and bundle.differ_only_in_the_browser(old, new)
        return "reload" if in_the_browser else "restart"

    def _keep_added(self, profile: Profile, changes: Transaction) -> Effect:
        """Its files are pnpm's, and it has a Python side of its own."""
        version = bundle.read_json(profile.plugin / "package.json").get("version")
        update = f"dsh plugin --profile {shlex.quote(profile.name)} update {bundle.NAME}"
        self.report(
            "note",
            f"Profile {profile.name}: keeps plugin {version} from `dsh plugin add`. `{update}` updates it.",
        )
        if profile.lists_the_plugin:
            return "kept"
        if not self.dry_run:
            changes.write(profile.manifest, manifest.with_bundle(profile.read_manifest()).encode())
        self._report_change(profile, "enabled again", "would be enabled again")
        return "restart"

    def _report_change(self, profile: Profile, done: str, planned: str) -> None:
        if self.dry_run:
            self.report("note", f"Profile {profile.name}: plugin {planned}")
        else:
            self.report("done", f"Profile {profile.name}: plugin {done}")

    def _report_switch(self, enabled: bool | None) -> None:
        if enabled is not None and self.dry_run:
            self.report("note", f"The setting `enabled` would be {str(enabled).lower()}")
        elif not config.load().settings.enabled:
            self.report("note", "Remote workspaces are not offered in the page: `--enable` turns them on")
        elif enabled:
            self.report("done", "Remote workspaces are offered in the page")

    def _remove_from(self, profile: Profile, changes: Transaction) -> bool:
        """Whether there was anything to remove. A profile that never held the plugin is not even parsed."""
        saved = profile.manifest.read_bytes() if profile.exists else b""
        listed = f'"{bundle.NAME}"'.encode() in saved
        present = os.path.lexists(profile.plugin)
        if listed and not self.dry_run:
            changes.write(profile.manifest, manifest.without_plugin(profile.read_manifest()).encode())
        if present and not self.dry_run:
            changes.remove(profile.plugin)
        if listed or present:
            self._report_change(profile, "removed", "would be removed")
        return listed or present

    def _warn_of_workspaces(self, changed: Sequence[Profile]) -> None:
        where = f" in {', '.join(profile.name for profile in changed)}" if self.names else ""
        try:
            folders = Workspaces.load().folders
        except ConfigError as error:  # which is no reason to keep the plugin
            self.report("warning", f"Every remote workspace will stop reaching its server{where}. {error}")
            return
        for folder in folders:
            self.report("warning", f"The workspace {folder.place.url} will stop reaching its server{where}")
