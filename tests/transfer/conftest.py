import pytest

from farhand.gate.caller import Caller
from farhand.gate.clearance import BY_A_PERSON, Clearance
from farhand.transfer import copying, ends


@pytest.fixture(params=["python", "shell", "busybox"])
def any_server(request, start_server):
    """Its sessions are bound by file permissions, even if the tests run as root."""
    return start_server(request.param, unprivileged=True).register()


@pytest.fixture
def cp(fleet, tmp_path):
    """Copy as a person would, from the folder `tmp_path`."""

    async def cp(source, destination, progress=None):
        plan = await ends.plan(fleet, *(ends.parse(side, str(tmp_path)) for side in (source, destination)))
        return await copying.copy(plan, Clearance(Caller(), copying.action_of(plan), BY_A_PERSON), progress)

    return cp
