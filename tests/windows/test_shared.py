"""What holds for every back end."""

from tests.desktop.test_actions import *  # noqa: F403
from tests.desktop.test_guard import *  # noqa: F403
from tests.desktop.test_windows import *  # noqa: F403
