import pytest

from tests.support.sshd import USERLANDS


@pytest.fixture(params=USERLANDS)
def start_any_server(request, start_server):
    return lambda **options: start_server(**USERLANDS[request.param], **options)


@pytest.fixture
def any_server(start_any_server):
    return start_any_server().register()
