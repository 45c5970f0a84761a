"""Our three screens in Settings stay true and lose nothing, on a server whose login is not root."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from farhand import store
from farhand.gate.audit import FILE_NAME, Record
from farhand.servers import config, registry
from farhand.servers.status import Statuses
from tests.page.clicks import button, dialog, fill, item, open_folder, open_settings
from tests.support.cli import farhand
from tests.support.machine import register_hop

LONG = "a-long-name-that-differs-from-its-neighbours-only-at-its-very-far-and-distant-end-"


def test_the_three_screens(page, start_machine):
    machine = start_machine()
    for number in range(8):
        register_hop(f"{LONG}{number}", via="box", as_user="web")
    open_folder(page, "box", "/srv/home")

    open_settings(page, "Servers")
    compare_the_disk_with_df(page, machine)
    see_a_servers_own_settings(page)
    be_warned_of_a_new_address(page, machine)
    edit_tags_at_both_doors(page)
    add_a_server_below_many(page, machine)
    import_a_server_below_many(page, machine)
    type_in_the_settings_and_leave(page)
    search_the_whole_log(page)
    be_told_of_faults_in_french(page)
    use_a_phone(page)
    wait_a_minute(page)


def come_back_to_the_window(page):
    page.evaluate("window.dispatchEvent(new Event('focus'))")


def compare_the_disk_with_df(page, machine):
    button(item(page, "box"), "Check").click()
    meter = item(page, "box").get_by_role("meter", name="Disk at /")
    expect(meter).to_be_visible()
    total, used, free, percent = map(
        int, re.findall(r" (\d+)", machine.inside("df", "-Pk", "/").splitlines()[1])
    )
    said = re.fullmatch(r"(.+) used, (.+) free of (.+)", meter.get_attribute("aria-valuetext"))
    for text, kib in zip(said.groups(), (used, free, total), strict=True):
        count, unit = text.replace(",", "").split()
        # The figures are rounded, and other programs write to this disk.
        assert float(count) * 1024 ** ("MGT".index(unit[0]) + 1) == pytest.approx(kib, rel=0.05, abs=2**21)
    assert int(meter.get_attribute("aria-valuenow")) == pytest.approx(percent, abs=2)

    with Statuses.editing() as state:  # as an older check stored it
        state.servers["box"][1].facts.disk_used_bytes = None
    come_back_to_the_window(page)
    expect(meter).to_have_count(0)
    expect(item(page, "box")).to_contain_text(f"Disk at /{said[2]} free of {said[3]}")


def see_a_servers_own_settings(page):
    farhand("server", "edit", "box", "--always-ask", "--allow", "myctl status")
    come_back_to_the_window(page)
    own = item(page, "box").get_by_role("list", name="Its own settings").get_by_role("listitem")
    expect(own).to_have_text(["Always ask: On", "Read-only commands: myctl status"])
    expect(item(page, f"{LONG}0")).to_contain_text("Always asks")


def be_warned_of_a_new_address(page, machine):
    button(item(page, "box"), "Edit").click()
    form = dialog(page, "Edit box")
    fill(form, Host="localhost")
    button(form, "Save").dblclick()
    expect(form.get_by_role("alert")).to_contain_text("box:/srv/home")
    expect(button(form, "Save anyway")).to_be_visible()
    assert config.load().server("box").host == "127.0.0.1"
    button(form, "Save anyway").click()
    expect(item(page, "box")).to_contain_text(f"op@localhost:{machine.port}")

    button(item(page, "box"), "Edit").click()
    fill(form, Host="127.0.0.1")  # which mends the workspace
    button(form, "Save").click()
    expect(item(page, "box")).to_contain_text(re.compile(r"op@127\.0\.0\.1.*Reachable"))


def edit_tags_at_both_doors(page):
    button(item(page, "box"), "Edit").click()
    form = dialog(page, "Edit box")
    fill(form, Tags="生产、网站")
    page.keyboard.press("Escape")
    registry.update("box", tags=["eu"], description="From the terminal")
    come_back_to_the_window(page)
    expect(form.get_by_label("Description")).to_have_value("From the terminal")
    button(form, "Save").click()
    expect(item(page, "box")).to_contain_text("网站")
    assert config.load().server("box").tags == ("生产", "网站", "eu")


def add_a_server_below_many(page, machine):
    page.get_by_role("searchbox").fill("long")
    button(page, "Add server").click()
    form = dialog(page, "Add server")
    fill(form, Alias="last", Host="root@127.0.0.1", User="op", Port=machine.port, Key_file=machine.key)
    button(form, "Save").click()
    expect(form.get_by_label("User", exact=True)).to_have_accessible_description(re.compile("another user"))
    fill(form, Host="op@127.0.0.1")
    button(form, "Save").click()
    expect(item(page, "last")).to_contain_text("Reachable")
    expect(item(page, "last")).to_be_in_viewport()


def import_a_server_below_many(page, machine):
    hosts = machine.folder / "hosts"
    hosts.write_text(f"Host spare\n  HostName 127.0.0.1\n  User web\n  Port {machine.port}\n")
    button(page, "Import").click()
    form = dialog(page, "Import servers")
    fill(form, File_to_scan=hosts)
    button(form, "Scan").click()
    form.get_by_text("spare", exact=True).click()
    page.keyboard.press("Escape")
    expect(button(form, "Cancel")).to_be_focused()
    button(form, "Import (1)").click()
    expect(item(page, "spare")).to_be_in_viewport()


def type_in_the_settings_and_leave(page):
    settings = dialog(page, "Settings")
    button(settings, "Farhand").click()
    expect(settings).to_contain_text("only read. Servers with their own setting: box")
    allowlist = settings.get_by_label("Commands to treat as read-only")
    allowlist.fill("pagectl status")
    page.keyboard.press("Escape")
    expect(button(settings, "Discard")).to_be_focused()
    button(settings, "Close").click()

    open_settings(page, "Farhand")
    expect(allowlist).to_have_value("pagectl status")
    farhand("config", "set", "read_only_allowlist", "clictl status")
    button(settings, "Save").click()
    expect(allowlist).to_have_value("pagectl status\nclictl status")
    assert config.load().settings.read_only_allowlist == ["pagectl status", "clictl status"]


def search_the_whole_log(page):
    def line(command, **fields):
        usual = {
            "door": "mcp",
            "tool": "remote_exec",
            "server": "box",
            "stage": "proof",
            "reason": "it reads",
        }
        return Record(command=command, **usual | fields).line

    log = store.folder() / FILE_NAME
    old = line("rm -r old", cwd="/srv/Archive", reason="it deletes a tree", outcome="refused")
    log.write_bytes(old + b"".join(line(f"ls {n}", outcome="done") for n in range(450)))

    button(page, "Audit log").click()
    rows = dialog(page, "Settings").get_by_role("listitem")
    expect(rows).to_have_count(200)
    page.get_by_role("searchbox").fill(" ")  # no new search, so it must not take the older records away
    button(page, "Show older records").click()
    expect(rows).to_have_count(400)
    for search in ("Refused", "/srv/archive", "deletes tree"):
        page.get_by_role("searchbox").fill("nowhere")
        expect(page.get_by_text("Nothing matches")).to_be_visible()
        page.get_by_role("searchbox").fill(search)
        expect(rows).to_have_text([re.compile("rm -r old")])


def be_told_of_faults_in_french(page):
    button(page, "General").click()
    button(page, "English").click()
    page.get_by_role("menuitem", name="Français").click()
    button(page, "Journal d’audit").click()
    page.get_by_role("searchbox").fill("refusée")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text([re.compile("rm -r old")])

    button(page, "Farhand").click()
    edge = page.get_by_label("Plus grand côté")
    edge.fill("12")
    edge.press("Enter")
    expect(edge).to_have_accessible_description("Indiquez un nombre entier, 200 ou plus.")
    button(page, "Abandonner").click()

    button(page, "Serveurs").click()
    button(page, "Ajouter un serveur").click()
    form = dialog(page, "Ajouter un serveur")
    fill(form, Alias="BOX", Port="vingt-deux")
    button(form, "Enregistrer").click()
    for label, fault in {
        "Alias": "Un autre serveur porte déjà cet alias.",
        "Hôte": "Ce champ est obligatoire.",
        "Port": "Le port est un nombre compris entre 1 et 65535.",
    }.items():
        expect(form.get_by_label(label, exact=True)).to_have_accessible_description(fault)
    expect(form.get_by_label("Alias")).to_be_focused()
    button(form, "Abandonner").click()


def use_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    for section, last in (("Farhand", "textbox"), ("Journal d’audit", "listitem"), ("Serveurs", "listitem")):
        button(page, section).click()
        screen = page.locator(".fh-section")
        expect(screen.get_by_role(last).last).to_be_visible()
        assert 300 < screen.evaluate("it => it.scrollWidth") <= screen.evaluate("it => it.clientWidth")
    end = item(page, f"{LONG}0").get_by_text("nt-end-0", exact=True)
    end.scroll_into_view_if_needed()
    expect(end).to_be_in_viewport(ratio=0.9)


def wait_a_minute(page):
    checked = Statuses.load().servers["last"][1].facts.checked_at
    for passed, words in ((timedelta(seconds=5), "à l’instant"), (timedelta(seconds=61), "il y a 1 minute")):
        page.clock.set_fixed_time(checked + passed)
        expect(item(page, "last")).to_contain_text(f"vérifié {words}")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=4000))
    expect(item(page, "last")).to_contain_text(re.compile(r"Démarré il y a 4\s\d{3} jours"))
