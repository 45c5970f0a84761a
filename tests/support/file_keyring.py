"""A keyring back end in a file of the test's own home, so that no test opens the user's."""

import json
from pathlib import Path

from keyring.backend import KeyringBackend


class Keyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.file = Path.home() / "keyring.json"
        self.kept = json.loads(self.file.read_text())

    def get_password(self, service, username):
        return self.kept.get(f"{service}/{username}")

    def set_password(self, service, username, password):
        self.kept[f"{service}/{username}"] = password
        self.file.write_text(json.dumps(self.kept))

    def delete_password(self, service, username):
        del self.kept[f"{service}/{username}"]
        self.file.write_text(json.dumps(self.kept))
