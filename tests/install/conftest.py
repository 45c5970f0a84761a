import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from farhand.cli.app import main
from farhand.harness.install import bundle, checks, installer, manifest
from farhand.harness.install.profiles import Profile
from farhand.harness.install.survey import Survey
from tests.install.added import Added
from tests.install.homes import commit, put
from tests.support.harness import Harness

_CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def home(isolated):
    """The harness's home, which does not exist yet."""
    return isolated / "dsh"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The temporary folder of all that the test starts."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


@pytest.fixture
def run(monkeypatch, capsys):
    """Run `farhand` in this process, and return all that it printed."""

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["farhand", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        assert ended.value.code == expect, printed
        return printed

    return run


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the bundle, which this process installs from and a test may change."""
    copy = tmp_path / "farhand/harness/bundle"
    shutil.copytree(bundle.SOURCE, copy, ignore=shutil.ignore_patterns(bundle.LAUNCH))
    put(copy.with_name("bridge.py"), "")
    monkeypatch.setattr(bundle, "SOURCE", copy)
    return copy


@pytest.fixture
def without_boots(source, installed_profiles, monkeypatch):
    """For tests that install hundreds of times: the harness's answers are those it gave one real install."""

    def survey(profile):
        if profile.exists:
            return Survey(profile, profile.read_manifest(), {}, [])
        made = Profile(installed_profiles, profile.name)
        missing = {path.name: path.read_bytes() for path in sorted(made.folder.glob("*.y*ml"))}
        return Survey(profile, manifest.without_plugin(made.read_manifest()), missing, [])

    monkeypatch.setattr(checks, "harness", lambda _: "DeepSeek Harness")
    monkeypatch.setattr(installer, "survey", lambda profiles: list(map(survey, profiles)))
    monkeypatch.setattr(installer, "verify", lambda surveys: [[] for _ in surveys])


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the checkout as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("src", "docs", "demo", "scripts"):
        shutil.copytree(_CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("package.json", "pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(_CHECKOUT / name, folder)
    commit(folder)
    return folder


@pytest.fixture(scope="session")
def uv_cache():
    """Where `scripts/setup` left its downloads. Asked before any test has a home of its own."""
    uv = Path(sys.executable).with_name("uv")
    return subprocess.check_output([uv, "cache", "dir", "--color", "never"], text=True).strip()


@pytest.fixture
def add(home, repository, uv_cache, tmp_path, monkeypatch):
    """Run `dsh plugin add` with the repository's URL. From then on PATH is that of the `Added`."""

    def add(profile, repository=repository):
        added = Added(home, profile, tmp_path / "programs")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", str(added.programs))
        monkeypatch.setenv("UV_CACHE_DIR", uv_cache)
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
        monkeypatch.setenv("npm_config_update_notifier", "false")
        added.dsh_plugin("add", f"git+{repository.as_uri()}")
        return added

    return add


@pytest.fixture
def bare_harness(isolated):
    """A harness whose home holds only what the test puts there."""
    with closing(Harness(isolated)) as harness:
        yield harness
