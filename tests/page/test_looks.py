"""Each screen fits a phone's width, and its errors can be read in both themes."""

from playwright.sync_api import expect

from farhand.servers import registry
from tests.page.clicks import approval, button, dialog, fill, item, open_settings, send
from tests.support import processes
from tests.support.cli import farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD
from tests.support.model import use

CONF = "ssh://root@box/srv/root/nginx.conf"
LONG = "eu-west-1-production-storefront-database-replica-02"
PHONE = {"width": 390, "height": 800}
LEAST_CONTRAST = 4.5

STICKING_OUT = """() => [...document.querySelectorAll("[class*=fh-], [class*=fh-] button")]
  .filter((each) => each.checkVisibility({ visibilityProperty: true }) && !each.closest("[inert]"))
  .filter((each) => each.getBoundingClientRect().right > innerWidth + 1
    || (each.matches(".fh-row") && each.scrollWidth > each.clientWidth + 1))
  .map((each) => each.outerHTML.slice(0, 120))"""

# As WCAG defines it. A canvas blends the grounds, and reads a colour in any notation.
CONTRAST = """(element) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  function luminanceAfter(...colours) {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const linear = (part) => (part <= 10 ? part / 3294 : ((part / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  const grounds = [];
  for (let each = element; each; each = each.parentElement)
    grounds.unshift(getComputedStyle(each).backgroundColor);
  const ratio = luminanceAfter(...grounds) / luminanceAfter(getComputedStyle(element).color);
  return Math.max(ratio, 1 / ratio);
}"""


def look_at(screen):
    page = screen.page
    expect(screen).to_be_visible()
    usual = page.viewport_size
    page.set_viewport_size(PHONE)
    processes.wait_until(lambda: not page.evaluate(STICKING_OUT))
    page.set_viewport_size(usual)


def read_in_both_themes(*texts):
    page = texts[0].page
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_css("color-scheme", theme)
        for text in texts:
            processes.wait_until(lambda text=text: text.evaluate(CONTRAST) >= LEAST_CONTRAST)


def test_every_screen(page, web, start_machine):
    machine = start_machine(sudoers=WITH_PASSWORD)
    machine.put("/srv/root/nginx.conf", "http {\n  gzip on;\n  client_max_body_size 1m;\n}\n")
    machine.put(f"/srv/home/{LONG}.old/notes.txt", "")
    machine.inside("chown", "-R", "op", "/srv/home")
    machine.register(LONG, port=processes.free_port())
    registry.update("box", sandbox="on")

    look_at_the_settings(page)
    look_at_the_folders(page)
    look_at_a_conversation(page, web.harness.model)
    look_at_the_jobs(page)
    machine.stop()
    page.get_by_role("treeitem", name="Allow larger uploads").click()
    button(page, "Not connected").first.click()
    look_at(dialog(page, "box is not connected").get_by_role("alert"))


def look_at_the_settings(page):
    open_settings(page, "Servers")
    page.get_by_role("button", name="Check all").click()
    expect(item(page, "box")).to_contain_text("Reachable")
    error = item(page, LONG).get_by_role("alert")
    look_at(error)
    read_in_both_themes(error.locator("strong"), error.locator("p").last)
    for scope, opener, title, closer in (
        (page, "Add server", "Add server", "Cancel"),
        (page, "Import", "Import servers", "Cancel"),
        (page, "User guide", "User guide", "Close"),
        (item(page, LONG), "Remove", f"Remove {LONG}?", "Cancel"),
    ):
        button(scope, opener).click()
        look_at(dialog(page, title))
        button(dialog(page, title), closer).click()
    button(dialog(page, "Settings"), "Close").click()


def look_at_the_folders(page):
    button(page, "Open a remote folder").click()
    chooser = dialog(page, "Open a remote folder")
    button(chooser, "box").click()
    look_at(folder := button(chooser, f"{LONG}.old"))
    folder.click()
    expect(chooser.get_by_label("Path")).to_have_value(f"/srv/home/{LONG}.old")
    button(chooser, "Open").click()
    look_at(page.get_by_text("Confined", exact=True))


def look_at_a_conversation(page, model):
    model.play(use("read", file_path=CONF), use("edit", file_path=CONF, old_string="1m", new_string="8m"))
    send(page, "Allow larger uploads")
    button(page, "Allow once").click()
    look_at(asking := dialog(page, "Sign in to box"))
    fill(asking, sudo_password=PASSWORD)
    button(asking, "Continue").click()
    look_at(approval(page).locator("[data-sign='+']"))
    button(page, "Allow once").click()
    changes = page.get_by_role("region", name="Changed on servers")
    changes.get_by_text("nginx.conf").click()
    look_at(changes)
    button(changes, "Undo").click()
    look_at(dialog(page, "Undo").get_by_text("nginx.conf"))
    button(dialog(page, "Undo"), "Cancel").click()


def look_at_the_jobs(page):
    failing, shell = f"seq 1000; ls {LONG}/missing", "bash --norc"
    farhand("job", "start", "box", failing)
    farhand("job", "start", "box", shell, "--terminal")
    button(page, "Remote jobs").click()
    look_at(code := item(page, failing).get_by_text("Exit code 2"))
    read_in_both_themes(code)
    for command, view in ((failing, "Log"), (shell, "Terminal")):
        button(item(page, command), view).click()
        look_at(dialog(page, view).locator("[role=log], .xterm-rows"))
        button(dialog(page, view), "Close").click()
    page.get_by_role("tab", name="Remembered").click()
    look_at(item(page, "Read as root"))
