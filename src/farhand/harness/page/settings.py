"""The settings that the page offers, as switches and typed text."""

import asyncio
from typing import Any, Self

from pydantic import BaseModel

from farhand.errors import InputError
from farhand.harness.wire import Call, Method
from farhand.servers import config
from farhand.settings import Settings, overrides

_SETTING_BEHIND = {
    "own_desktop": "input_mode",
    "real_input": "input_mode",
    "sandbox_offline": "sandbox",
    "classifier_provider": "classifier",
    "classifier_model": "classifier",
}
"""Every other control has its setting's name."""


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class Controls(BaseModel, extra="forbid"):
    enabled: bool
    always_ask: bool
    read_only_allowlist: str
    sandbox: bool
    sandbox_offline: bool
    sandbox_writable: str
    checkpoints: bool
    classifier_provider: str
    classifier_model: str
    desktop_enabled: bool
    own_desktop: bool
    real_input: bool
    max_image_dimension: str
    blocked_processes: str

    @classmethod
    def of(cls, settings: Settings) -> Self:
        classifier = settings.classifier
        return cls(
            enabled=settings.enabled,
            always_ask=settings.always_ask,
            read_only_allowlist="\n".join(settings.read_only_allowlist),
            sandbox=settings.sandbox != "off",
            sandbox_offline=settings.sandbox == "offline",
            sandbox_writable="\n".join(settings.sandbox_writable),
            checkpoints=settings.has_checkpoints(),
            classifier_provider=classifier.provider if classifier else "",
            classifier_model=classifier.model if classifier else "",
            desktop_enabled=settings.desktop_enabled,
            own_desktop=settings.input_mode == "own",
            real_input=settings.input_mode == "real",
            max_image_dimension=str(settings.max_image_dimension),
            blocked_processes="\n".join(settings.blocked_processes),
        )

    def settings(self) -> dict[str, Any]:
        """None stands for the default."""
        provider, model = self.classifier_provider.strip(), self.classifier_model.strip()
        if bool(provider) != bool(model):
            raise InputError("The classifier needs both a provider and a model, or neither.")
        return {
            "enabled": self.enabled,
            "always_ask": self.always_ask,
            "read_only_allowlist": _lines(self.read_only_allowlist),
            "sandbox": ("offline" if self.sandbox_offline else "on") if self.sandbox else "off",
            "sandbox_writable": _lines(self.sandbox_writable),
            "checkpoints": self.checkpoints,
            "classifier": {"provider": provider, "model": model} if model else None,
            "desktop_enabled": self.desktop_enabled,
            "input_mode": "real" if self.real_input else "own" if self.own_desktop else "virtual",
            "max_image_dimension": self.max_image_dimension.strip() or None,
            "blocked_processes": _lines(self.blocked_processes.replace(",", "\n")),
        }


async def read(call: Call) -> dict[str, Any]:
    settings, variables = call.client.config.settings, overrides()
    overridden = {name: variables.get(_SETTING_BEHIND.get(name, name)) for name in Controls.model_fields}
    return {
        "values": Controls.of(settings).model_dump(),
        "overridden": {name: variable for name, variable in overridden.items() if variable},
        "warnings": settings.warnings,
    }


async def change(call: Call, changes: dict[str, Any]) -> dict[str, Any]:
    if changes.get("own_desktop"):  # the two switches are one setting
        changes = changes | {"real_input": False}
    controls = Controls.model_validate(Controls.of(call.client.config.settings).model_dump() | changes)
    changed = {_SETTING_BEHIND.get(name, name) for name in changes}
    values = {name: value for name, value in controls.settings().items() if name in changed}
    # All of them first, so that one bad value stores none.
    Settings.model_validate({name: value for name, value in values.items() if value is not None})
    for name, value in values.items():
        await asyncio.to_thread(config.set_setting, name, value)
    return await read(call)


METHODS: dict[str, Method] = {"settings.read": read, "settings.change": change}
