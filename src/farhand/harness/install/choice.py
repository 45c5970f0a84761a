"""Which home to use, when the person's own harness is not one that the plugin works with.

A harness migrates the home that it starts in, and an older one cannot use the result. So beside such a
harness the embedded one gets a home of its own, and only if the person agrees.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from farhand.harness import runtime
from farhand.harness.install import checks, profiles
from farhand.harness.install.transaction import InstallError


def _obstacle(home: Path, will_start: bool) -> tuple[str, str] | None:
    """What speaks against that home, and how to use it all the same."""
    if runtime.has_own():
        with suppress(InstallError):  # the installer's checks say what is wrong with such a `dsh`
            if mismatch := checks.mismatch(home, checks.version(home)):
                return mismatch, "install such a version"
    elif will_start and not profiles.hold_the_plugin(home) and (older := checks.older_home(home)):
        return older, "run `farhand install` first"
    return None


def home_to_use(agrees: Callable[[str], bool], tell: Callable[[str], None], *, will_start: bool) -> Path:
    """`agrees` puts a question to the person, if there is one to ask."""
    usual, separate = runtime.dsh_home(), runtime.embedded_home()
    has_agreed = profiles.hold_the_plugin(separate)
    if usual == separate or not (found := _obstacle(usual, will_start or has_agreed)):
        return usual
    obstacle, remedy = found
    offer = f"the embedded harness, with a home of its own in {separate}"
    cost = f"{usual} stays as it is, so its conversations and model key are not carried over."
    if runtime.has_embedded():
        if has_agreed:
            tell(f"{obstacle} Using {offer}.")
        if has_agreed or agrees(f"{obstacle}\nFarhand can use {offer}. {cost}\nUse it?"):
            return separate
    first = "" if runtime.has_embedded() else f"{runtime.HOW_TO_EMBED}, and "
    raise InstallError(f"{obstacle}\nEither {remedy}, or {first}add --embedded to use {offer}. {cost}")
