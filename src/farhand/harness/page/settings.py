"""The settings that the page offers, as switches and typed text."""

import asyncio
from typing import Any, Self

from pydantic import BaseModel

from farhand.client.client import Client
from farhand.harness.page import typed
from farhand.harness.wire import Call, Method
from farhand.servers import config
from farhand.servers.server import OWN_SETTINGS
from farhand.settings import Settings, overrides
from farhand.text import comma_separated

_SETTING_BEHIND = {
    "own_desktop": "input_mode",
    "real_input": "input_mode",
    "sandbox_offline": "sandbox",
    "classifier_provider": "classifier",
    "classifier_model": "classifier",
}
"""Every other control has its setting's name."""
_LISTS: typed.Lists = {
    "read_only_allowlist": typed.lines,
    "sandbox_writable": typed.lines,
    "blocked_processes": comma_separated,
}

Values = dict[str, Any]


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

    def settings(self, faults: typed.Faults) -> Values:
        """None stands for the default."""
        provider, model = self.classifier_provider.strip(), self.classifier_model.strip()
        if bool(provider) != bool(model):
            empty = "classifier_model" if provider else "classifier_provider"
            faults.add(empty, "classifier", "The classifier needs both a provider and a model, or neither.")
        return {
            "enabled": self.enabled,
            "always_ask": self.always_ask,
            "sandbox": ("offline" if self.sandbox_offline else "on") if self.sandbox else "off",
            "checkpoints": self.checkpoints,
            "classifier": {"provider": provider, "model": model} if provider and model else None,
            "desktop_enabled": self.desktop_enabled,
            "input_mode": "real" if self.real_input else "own" if self.own_desktop else "virtual",
            "max_image_dimension": typed.number(self.max_image_dimension),
            **{name: entries(getattr(self, name)) for name, entries in _LISTS.items()},
        }


async def read(call: Call) -> Values:
    loaded, variables = call.client.config, overrides()
    overridden = {name: variables.get(_SETTING_BEHIND.get(name, name)) for name in Controls.model_fields}
    return {
        "values": Controls.of(loaded.settings).model_dump(),
        "overridden": {name: variable for name, variable in overridden.items() if variable},
        "exceptions": {
            name: [alias for alias, server in loaded.servers.items() if name in server.own_settings]
            for name in OWN_SETTINGS
        },
        "warnings": loaded.settings.warnings,
    }


def _to_store(client: Client, changes: Values, seen: Values | None) -> Values:
    """All are checked before any is stored. Raises `FaultyFormError`."""
    if changes.get("own_desktop"):  # the two switches are one setting
        changes = changes | {"real_input": False}
    stored, faults = Controls.of(client.config.settings).model_dump(), typed.Faults()
    controls = Controls.model_validate(typed.laid_over(stored, changes, seen, _LISTS))
    changed = {_SETTING_BEHIND.get(name, name) for name in changes}
    values = {name: value for name, value in controls.settings(faults).items() if name in changed}
    with faults.of_a_model():
        Settings.model_validate({name: value for name, value in values.items() if value is not None})
    faults.raise_any()
    return values


async def review(call: Call, changes: Values, seen: Values | None = None) -> Values:
    """What `change` would refuse, by control."""
    try:
        _to_store(call.client, changes, seen)
    except typed.FaultyFormError as error:
        return {"faults": error.faults}
    return {"faults": {}}


async def change(call: Call, changes: Values, seen: Values | None = None) -> Values:
    for name, value in _to_store(call.client, changes, seen).items():
        await asyncio.to_thread(config.set_setting, name, value)
    return await read(call)


METHODS: dict[str, Method] = {"settings.read": read, "settings.review": review, "settings.change": change}
