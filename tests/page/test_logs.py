"""A large log and a compressed one in the preview."""

import gzip

from playwright.sync_api import expect

from tests.page.clicks import button, composer, dialog, open_files, open_folder


def test_logs_of_any_size_are_previewed_from_either_end(page, web, server):
    server.put(
        "/srv/app/big.log", b"".join(b"entry %d%s\n" % (each, b" " * 90) for each in range(1, 700_001))
    )
    server.put(
        "/srv/app/old.log.gz", gzip.compress(b"".join(b"\x1b[31m<b>%d\n" % each for each in range(1, 301)))
    )
    open_folder(page, "box", "/srv/app")
    composer(page).press_sequentially("Look")
    button(page, "Send message").click()
    expect(page.get_by_text("Done.", exact=True)).to_be_visible()

    open_files(page)
    button(page, "big.log").click()
    expect(page.get_by_text("entry 3", exact=True)).to_be_visible()
    button(page, "Show the end").click()
    end = dialog(page, "ssh://box/srv/app/big.log")
    expect(end.get_by_text("entry 700000")).to_be_in_viewport()
    expect(button(end, "Later")).to_be_disabled()
    button(end, "Earlier").click()
    expect(end.get_by_text("entry 699800")).to_be_attached()
    button(end, "Close").click()

    page.get_by_role("tab", name="Files").click()
    button(page, "old.log.gz").click()
    expect(page.get_by_role("log").get_by_text("<b>1", exact=True)).to_be_visible()
    button(page, "End").click()
    expect(page.get_by_role("log").get_by_text("<b>300", exact=True)).to_be_in_viewport()
