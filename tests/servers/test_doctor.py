import pytest

from farhand import store
from tests.support.processes import free_port


@pytest.fixture
def doctor(run):
    """The checks, by name."""

    def doctor(*alias, expect=0):
        return {check["name"]: check for check in run("doctor", *alias, "--json", expect=expect).json}

    return doctor


def test_each_link_to_a_good_server_is_checked(run, server):
    said = run("doctor", "box")
    names = [line[9:22].strip() for line in said.out.splitlines() if line.startswith("ok")]
    near = ["ssh client", "state", "settings", "harness", "ssh config"]
    assert names == [*near, "route", "login", "driver", "ripgrep", "sandbox"]


def test_without_an_alias_no_server_is_contacted(run, server):
    assert "No server was contacted" in run("doctor").out
    assert server.logins() == 0


def test_a_bare_server_works_and_is_told_about_ripgrep(doctor, start_server):
    start_server("busybox").register()
    checks = doctor("box")
    assert checks["driver"]["detail"].startswith("shell, since there is no Python")
    assert (checks["ripgrep"]["state"], checks["ripgrep"]["fix"]) == ("warning", "sudo apt install ripgrep")


def test_a_login_script_whose_settings_are_lost_is_a_warning(doctor, server):
    server.put("/srv/home/.profile", "exit\n")
    assert "login scripts on box" in doctor("box")["shell"]["detail"]


def test_the_broken_link_is_named_with_its_fix_and_nothing_after_it(doctor, server):
    server.register("closed", port=free_port()).register("keyless", identity=str(server.host_key))

    assert list(doctor("closed", expect=1))[-2:] == ["route", "network"]
    assert doctor("keyless", expect=1)["login"]["fix"].startswith("ssh-copy-id ")
    assert "Did you mean 'box'" in doctor("bux", expect=1)["server"]["detail"]


def test_faults_of_this_machine_are_found(doctor, config_file, ssh_config, monkeypatch):
    store.folder().chmod(0o755)
    assert doctor()["state"]["fix"] == f"chmod 700 {store.folder()}"
    ssh_config.write_text("Prot 22\n")
    assert "line 1" in doctor(expect=1)["ssh config"]["detail"]
    monkeypatch.setenv("PATH", str(store.folder()))
    assert "Install the OpenSSH client" in doctor(expect=1)["ssh client"]["detail"]
    config_file.write_text("\nenabled = 7\n")
    assert "line 2" in doctor(expect=1)["settings"]["detail"]


def test_a_profile_without_the_plugin_is_reported(doctor, isolated):
    profile = isolated / "dsh/profiles/web"
    profile.mkdir(parents=True)
    (profile / "package.json").write_text('{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base"]}}}')
    assert "farhand install --profile web" in doctor(expect=1)["harness"]["detail"]
