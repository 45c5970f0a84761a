"""The profiles in a harness home, and what each holds of Farhand."""

from dataclasses import dataclass
from pathlib import Path

from farhand.errors import ConfigError, InputError
from farhand.harness.install import bundle, manifest

ALWAYS = ("headless", "web")
"""Installed into even if the harness has not made them yet."""

LOCK = ".farhand-install.lock"
"""In the harness home while an installer runs, and after one was killed."""

_BASE = "@deepseek-ai/dsh-base"


@dataclass(frozen=True, order=True)
class Profile:
    home: Path
    name: str

    def __post_init__(self) -> None:
        if self.name in ("", "node_modules") or self.name.startswith(".") or set(self.name) & set("/\\"):
            raise InputError(f"{self.name!r} is not a profile's name. Give a name such as `web`, not a path.")

    @property
    def folder(self) -> Path:
        return self.home / "profiles" / self.name

    @property
    def manifest(self) -> Path:
        return self.folder / "package.json"

    @property
    def plugin(self) -> Path:
        return self.folder / "node_modules" / bundle.NAME

    @property
    def exists(self) -> bool:
        return self.manifest.exists()

    @property
    def is_linked(self) -> bool:
        return self.plugin.resolve() == bundle.SOURCE.resolve()

    @property
    def is_added(self) -> bool:
        """Whether `dsh plugin add` brought the plugin, with the source that it makes its Python side from."""
        return (self.plugin / "pyproject.toml").exists() and manifest.is_added(self.read_manifest())

    @property
    def lists_the_plugin(self) -> bool:
        return bundle.NAME in manifest.bundles(self.read_manifest())

    def read_manifest(self) -> str:
        """Its text, less a byte order mark."""
        try:
            text = self.manifest.read_bytes().decode("utf-8-sig")
            manifest.bundles(text)
        except UnicodeDecodeError:
            raise ConfigError(f"{self.manifest} is not UTF-8 text. Save it as UTF-8.") from None
        except (OSError, ValueError) as error:
            raise ConfigError(f"{self.manifest} cannot be used: {error}. Repair it first.") from None
        return text

    def why_unsuited(self) -> str | None:
        if self.name.lower() == "desktop":
            return "only the harness's desktop application may change it"
        if self.exists and _BASE not in manifest.bundles(self.read_manifest()):
            return f"it is not built on {_BASE}, whose providers Farhand extends"
        return None


def existing(home: Path) -> list[Profile]:
    names = (path.parent.name for path in home.glob("profiles/*/package.json"))
    return sorted(Profile(home, name) for name in names if name[0] != "." and name != "node_modules")


def hold_the_plugin(home: Path) -> bool:
    return any(profile.plugin.exists() for profile in existing(home))
