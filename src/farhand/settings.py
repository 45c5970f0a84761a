"""The settings: the top-level keys of `config.toml`, each overridden by `FARHAND_<SETTING>`."""

import json
import os
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("This starts like JSON but is not. Check its brackets and double quotes.") from None


def _list_from_text(value: Any) -> Any:
    """A variable or a command line gives a list as JSON or separated by commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return _from_json(value)
    return [item.strip() for item in value.split(",") if item.strip()]


def _classifier_from_text(value: Any) -> Any:
    """A variable or a command line gives the classifier as JSON or as `PROVIDER/MODEL`."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("{"):
        return _from_json(value)
    provider, _, model = value.strip().partition("/")
    if not (provider and model):
        raise ValueError("The classifier needs a provider and a model: write it as PROVIDER/MODEL.")
    return {"provider": provider, "model": model}


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("A number is needed here, not true or false.")
    return value


def _sandbox_from_text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError('sandbox is "off", "on" or "offline", in quotes, and not true or false.')
    return value.strip().lower() if isinstance(value, str) else value


def _check_server_path(path: str) -> str:
    if not (path.startswith(("/", "~/")) and path.isprintable()):
        raise ValueError(f"{path[:80]!r} cannot be in sandbox_writable: start it with / or ~/.")
    return path


Sandbox = Annotated[Literal["off", "on", "offline"], BeforeValidator(_sandbox_from_text)]
ServerPath = Annotated[str, AfterValidator(_check_server_path)]
Number = Annotated[int, BeforeValidator(_not_a_flag)]
_Amount = Annotated[Number, Field(gt=0, lt=2**31)]
_Word = Annotated[str, Field(pattern=r"\S")]
_Words = Annotated[list[_Word], BeforeValidator(_list_from_text)]
_Path = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class Classifier(BaseModel, extra="forbid", defer_build=True):
    provider: _Word
    model: _Word


class Settings(BaseModel, extra="forbid"):
    """Get the ones in force from `servers.config.load()`."""

    enabled: bool = True
    ssh_config_path: _Path | None = None
    strict_host_key_checking: Literal["accept-new", "yes", "no"] = "accept-new"
    connect_timeout_ms: _Amount = 15_000
    exec_timeout_ms: _Amount = 120_000
    probe_timeout_ms: _Amount = 15_000
    classify_timeout_ms: _Amount = 15_000
    output_max_bytes: _Amount = 65_536
    always_ask: bool = False
    read_only_allowlist: _Words = []
    sandbox: Sandbox = "off"
    sandbox_writable: Annotated[list[ServerPath], BeforeValidator(_list_from_text)] = []
    checkpoints: bool | None = None
    """Unset, they are on wherever the sandbox is."""
    classifier: Annotated[Classifier | None, BeforeValidator(_classifier_from_text)] = None
    tailscale_bin: _Path = "tailscale"
    desktop_enabled: bool = False
    input_mode: Literal["virtual", "real", "own"] = "virtual"
    max_image_dimension: Number = Field(default=2000, ge=200)
    blocked_processes: _Words = []

    def has_checkpoints(self, sandbox: Sandbox | None = None) -> bool:
        """For a server that has not chosen, but may have a `sandbox` of its own."""
        return (sandbox or self.sandbox) != "off" if self.checkpoints is None else self.checkpoints

    @property
    def warnings(self) -> list[str]:
        """What is allowed but dangerous, in words for a person."""
        if self.strict_host_key_checking != "no":
            return []
        return [
            'strict_host_key_checking is "no", so a changed host key is let through '
            "and anyone on the network can pose as your servers."
        ]


VARIABLES = {
    "DSH_TAILSCALE_BIN": "tailscale_bin",
    **{f"FARHAND_{name.upper()}": name for name in Settings.model_fields},
}
"""Each environment variable and the setting that it overrides. Of two for one setting, the later wins."""


def overrides() -> dict[str, str]:
    """The settings that the environment overrides now, each with its variable's name."""
    return {name: variable for variable, name in VARIABLES.items() if os.environ.get(variable)}
