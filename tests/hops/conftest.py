import pytest

from farhand.servers import registry
from tests.support.machine import PASSWORD, WITH_PASSWORD


@pytest.fixture
def machine(start_machine):
    """`box`, whose sudo wants no password, with a file that only root may read."""
    machine = start_machine()
    machine.put("/srv/root/app.conf", "workers 2\nport 80\n").chmod(0o640)
    return machine


@pytest.fixture
def guarded(machine):
    """The same, but sudo wants a password, which is stored."""
    machine.allow(WITH_PASSWORD)
    registry.update("box", sudo_password=PASSWORD)
    return machine
