"""The conformance suite's hops. Each lands as a root whom file permissions bind, like the other servers'."""

from farhand.servers import registry
from tests.support.machine import PASSWORD, WITH_PASSWORD, Machine, register_hop

_OVERRIDING_PERMISSIONS = ("dac_override", "dac_read_search", "fowner", "chown")


def through_sudo(folder, key, driver):
    machine = Machine(folder, key, sudoers=WITH_PASSWORD, without_rights=_OVERRIDING_PERMISSIONS).register()
    accounts = machine.etc / "passwd"
    accounts.write_text(accounts.read_text().replace("/srv/root", "/srv/home"))
    registry.update("box", sudo_password=PASSWORD)
    register_hop("hop", via="box", as_user="root", driver=driver)
    machine.kind = "python" if driver == "auto" else "shell"
    return machine


def in_a_container(folder, key):
    machine = Machine(folder, key, login="root").register()
    machine.run_container("app", "--cap-drop=ALL", "--pid=host", "--env=HOME=/srv/home")
    register_hop("hop", via="box", container="app")
    machine.kind = "busybox"
    return machine


HOPS = {
    "sudo-python": lambda folder, key: through_sudo(folder, key, "auto"),
    "sudo-shell": lambda folder, key: through_sudo(folder, key, "shell"),
    "container": in_a_container,
}
"""Each starts a machine, and registers the hop as `hop`."""
