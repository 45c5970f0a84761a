"""A failure, a Ctrl-C and a kill at each step that the installer takes on disk."""

import errno
import itertools
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from farhand import store
from farhand.harness.install import installer
from farhand.harness.install.installer import Installer
from farhand.harness.install.transaction import InstallError, Transaction
from tests.install.homes import contents, live_in, put

_STEPS = [
    *((os, name) for name in ("mkdir", "replace", "symlink", "fsync", "chmod", "unlink", "rmdir")),
    (Path, "write_bytes"),
    (shutil, "copyfile"),
    (installer, "survey"),
    (installer, "verify"),
]


def install(home, **options):
    return Installer(home, lambda *_: None).install(**options)


def uninstall(home):
    return Installer(home, lambda *_: None).uninstall()


@pytest.fixture(params=["first run", "lived in", "update", "copy to link", "link to copy", "uninstall"])
def change(request, home, source, without_boots):
    """The change to make, with the home ready for it."""
    for folder in ("client", "host", "locale"):  # one file takes the same steps as sixty
        shutil.rmtree(source / folder)
    put(source / "host/plugin.js", "old")
    if request.param != "first run":
        live_in(home)
    if request.param not in ("first run", "lived in"):
        install(home, link=request.param == "link to copy")
        put(source / "host/plugin.js", "new")
    if request.param == "uninstall":
        return uninstall
    return lambda home: install(home, link=request.param == "copy to link")


@contextmanager
def watching(before=lambda: None, after=lambda: None):
    """Call these around each step, but not around the steps that they take themselves."""
    busy = False

    def call(observer):
        nonlocal busy
        if not busy:
            busy = True
            try:
                observer()
            finally:
                busy = False

    def watched(step):
        def take(*arguments, **options):
            if step.__name__ == "mkdir" and os.path.isdir(arguments[0]):
                return step(*arguments, **options)  # which fails anyway, and is meant to
            call(before)
            result = step(*arguments, **options)
            call(after)
            return result

        return take

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in _STEPS:
            patch.setattr(owner, name, watched(getattr(owner, name)))
        yield


def at_step(number, fault):
    steps = itertools.count()
    return lambda: next(steps) == number and fault()


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("when", "fault", "error"), [("before", full_disk, InstallError), ("after", ctrl_c, KeyboardInterrupt)]
)
def test_a_fault_at_any_step_changes_nothing(change, home, source, isolated, when, fault, error):
    before, handler = (contents(isolated), contents(source)), signal.getsignal(signal.SIGINT)
    committing, struck = [], []
    with pytest.MonkeyPatch.context() as patch:
        commit = Transaction.commit
        patch.setattr(Transaction, "commit", lambda self: committing.append(True) or commit(self))
        for step in itertools.count():
            try:
                with watching(**{when: at_step(step, lambda: committing or struck.append(True) or fault())}):
                    change(home)
            except error:
                assert (contents(isolated), contents(source)) == before, f"step {step}"
            else:
                break

    assert step == len(struck) > 5
    assert contents(isolated) != before[0]
    assert signal.getsignal(signal.SIGINT) == handler


def test_the_next_run_repairs_a_kill_at_any_step(change, home, tmp_path):
    """A kill leaves the disk as it is, so a copy made after each step is what the next run would find."""
    seen, left = [], []

    def copy():
        if home.exists() and (state := contents(home)) not in seen:
            seen.append(state)
            left.append(shutil.copytree(home, tmp_path / f"killed{len(left)}", symlinks=True))

    with watching(after=copy):
        change(home)

    assert len(left) > 5
    for killed in left:
        change(killed)
        left_over = contents(killed).items() ^ contents(home).items()
        assert {name for name, _ in left_over} <= {"profiles/web/node_modules"}, killed.name  # empty


@pytest.mark.usefixtures("without_boots")
def test_a_second_ctrl_c_does_not_cut_the_undoing_short(home, monkeypatch):
    live_in(home)
    before, interrupted = contents(home), []
    monkeypatch.setattr(installer, "verify", lambda _: interrupted.append(True) or ctrl_c())

    with watching(after=lambda: interrupted and ctrl_c()), pytest.raises(KeyboardInterrupt):
        install(home)

    assert contents(home) == before


@pytest.mark.usefixtures("without_boots")
def test_a_setting_that_cannot_be_stored_undoes_the_install(home, monkeypatch):
    live_in(home)
    before = contents(home)
    monkeypatch.setattr(store, "write_atomically", lambda *_: full_disk())

    with pytest.raises(InstallError, match="No space left on device\nEverything is as it was before"):
        install(home, enabled=False)

    assert contents(home) == before


@pytest.mark.usefixtures("without_boots")
def test_an_undoing_that_fails_is_admitted(home, monkeypatch):
    live_in(home)
    failed = []
    monkeypatch.setattr(installer, "verify", lambda _: failed.append(True) or full_disk())

    with (
        watching(before=lambda: failed and full_disk()),
        pytest.raises(InstallError, match=r"Not everything could be put back.*again to repair it"),
    ):
        install(home)


def test_installers_take_turns_though_the_lock_file_comes_and_goes(tmp_path):
    inside = []

    def take_a_turn(number):
        changes = Transaction()
        changes.lock(tmp_path / "lock")
        inside.append(number)
        time.sleep(0.005)
        company = len(inside) - 1
        inside.remove(number)
        changes.commit()
        return company

    with ThreadPoolExecutor(6) as pool:
        assert not any(pool.map(take_a_turn, range(60)))
    assert contents(tmp_path) == {}
