"""The settings: the top-level keys of `config.toml`, each overridden by `FARHAND_<SETTING>`."""

import json
import os
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict


def _list_from_text(value: Any) -> Any:
    """A variable or a command line gives a list as JSON or separated by commas."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [item.strip() for item in value.split(",") if item.strip()]


Words = Annotated[list[str], NoDecode, BeforeValidator(_list_from_text)]


class Classifier(BaseModel, extra="forbid"):
    provider: str = Field(min_length=1)
    model: str = Field(min_length=1)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FARHAND_", env_ignore_empty=True, env_nested_delimiter="__", extra="forbid"
    )

    enabled: bool = True
    ssh_config_path: str | None = None
    strict_host_key_checking: Literal["accept-new", "yes", "no"] = "accept-new"
    connect_timeout_ms: PositiveInt = 15_000
    exec_timeout_ms: PositiveInt = 120_000
    probe_timeout_ms: PositiveInt = 15_000
    classify_timeout_ms: PositiveInt = 15_000
    output_max_bytes: PositiveInt = 65_536
    always_ask: bool = False
    read_only_allowlist: Words = []
    classifier: Classifier | None = None
    tailscale_bin: str = Field(default_factory=lambda: os.environ.get("DSH_TAILSCALE_BIN") or "tailscale")
    desktop_enabled: bool = False
    input_mode: Literal["virtual", "real"] = "virtual"
    max_image_dimension: int = Field(default=2000, ge=200)
    blocked_processes: Words = []

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings
