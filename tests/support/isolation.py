"""A user of our own, with a home in a temporary folder."""

import os
import sys
from pathlib import Path


def isolate(patch, folder):
    """Nothing may reach the user's own ssh files, keyring, harness or display."""
    for name in list(os.environ):
        if name.startswith(("FARHAND_", "DSH_", "DEEPSEEK_", "SSH_", "XDG_", "DBUS_")) or "DISPLAY" in name:
            patch.delenv(name)
    (folder / "home").mkdir(exist_ok=True)
    (folder / "ssh_config").write_text(
        f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        f"IdentitiesOnly yes\nIdentityFile {folder}/no_default_key\n"
    )
    patch.setenv("HOME", str(folder / "home"))
    patch.setenv("FARHAND_HOME", str(folder / "farhand"))
    patch.setenv("DSH_HOME", str(folder / "dsh"))
    patch.setenv("DSH_TELEMETRY_MODE", "DISABLED")
    patch.setenv("FARHAND_SSH_CONFIG_PATH", str(folder / "ssh_config"))
    patch.setenv("FARHAND_TAILSCALE_BIN", str(folder / "no_tailscale"))
    patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
