"""`scripts/demo` on machines that the harness has, or lacks, a wheel for. Their programs are scripted."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

HARNESS = "deepseek-harness-runtime-bin"
SCRIPTS = Path(__file__).parents[2] / "scripts"


def linux(processor, ldd, bits=64):
    return {"system": "Linux", "processor": processor, "ldd": ldd, "getconf": f"echo {bits}"}


def glibc(number):
    return f"echo 'ldd (Debian GLIBC {number}-9+deb12u3) {number}'; echo 'Copyright (C) 2022'"


def mac(processor, number):
    return {"system": "Darwin", "processor": processor, "sw_vers": f"echo {number}"}


MUSL = "echo 'musl libc (x86_64)' >&2; echo 'Version 1.2.5' >&2; exit 1"
MACHINES = [
    ("x86_64-manylinux_2_28", linux("x86_64", glibc("2.28")), None),
    ("aarch64-manylinux_2_40", linux("aarch64", glibc("2.40")), None),
    ("x86_64-manylinux_2_17", linux("x86_64", glibc("2.17")), "glibc 2.17"),
    ("x86_64-unknown-linux-musl", linux("x86_64", MUSL), "musl"),
    ("riscv64-unknown-linux", linux("riscv64", glibc("2.39")), "the processor riscv64"),
    ("aarch64-apple-darwin 14.0", mac("arm64", "14.0"), None),
    ("x86_64-apple-darwin 14.0", mac("x86_64", "26.1"), None),
    ("aarch64-apple-darwin 13.7", mac("arm64", "13.7.2"), "macOS 13.7.2"),
    ("x86_64-apple-darwin 13.7", mac("x86_64", "10.15.7"), "macOS 10.15.7"),
    (None, linux("x86_64", glibc("2.27")), "glibc 2.27"),
    (None, linux("aarch64", glibc("2.36"), bits=32), "a 32-bit system"),
    (None, {"system": "FreeBSD", "processor": "amd64"}, "FreeBSD"),
    (None, linux("x86_64", "exit 127"), None),
]
"""What uv calls it, if anything; its programs; and what is said to be wrong with it."""


def demo_on(folder, system, processor, **programs):
    """Its Python only notes that it was called, since that is where the downloads begin."""
    shutil.copytree(SCRIPTS, folder / "scripts")
    (folder / "bin").mkdir()
    programs["uname"] = f'if [ "$1" = -s ]; then echo {system}; else echo {processor}; fi'
    programs |= {"python3": f"touch {folder}/began; exit 1", "apt-get": "exit 1"}
    for name, script in programs.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}/bin:{os.defpath}"}
    return subprocess.run(
        [folder / "scripts/demo"], env=environment, capture_output=True, text=True, check=False
    )


def has_a_wheel(platform, uv_cache):
    name, _, macos = platform.partition(" ")
    command = ["pip", "compile", "--no-deps", "--only-binary", ":all:", "--python-platform", name, "-"]
    compiled = subprocess.run(
        [Path(sys.executable).with_name("uv"), "--cache-dir", uv_cache, *command],
        input=f"{HARNESS}=={version(HARNESS)}",
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos or "14.0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert compiled.returncode == 0 or "matching platform tag" in " ".join(compiled.stderr.split())
    return compiled.returncode == 0


@pytest.mark.parametrize(("platform", "machine", "lack"), MACHINES)
def test_a_machine_is_refused_before_any_download_just_if_it_has_no_wheel(
    platform, machine, lack, tmp_path, uv_cache
):
    ran = demo_on(tmp_path, **machine)

    assert (tmp_path / "began").exists() == (lack is None)
    if lack:
        assert ran.returncode == 1
        assert f"which has {lack}" in ran.stderr
        assert "macOS 14 or newer, or Linux with glibc 2.28" in ran.stderr
    if platform:
        assert has_a_wheel(platform, uv_cache) == (lack is None)
