"""What a person does on the page, again and again."""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def dialog(page, name):
    return page.get_by_role("dialog", name=name, exact=True)


def item(page, name):
    """A server's card, or a job's."""
    return page.get_by_role("listitem", name=name, exact=True)


def fill(scope, **fields):
    for label, text in fields.items():
        field = scope.get_by_label(label.replace("_", " "), exact=True)
        if field.page.context.browser.browser_type.name == "firefox":  # where React does not notice a `fill`
            field.select_text()
            field.press_sequentially(str(text))
        else:
            field.fill(str(text))


def open_settings(page, section):
    button(page, "Account menu").click()
    page.get_by_role("menuitem", name="Settings").click()
    button(dialog(page, "Settings"), section).click()


def open_folder(page, alias, path):
    button(page, "Open a remote folder").click()
    chooser = dialog(page, "Open a remote folder")
    button(chooser, alias).click()
    fill(chooser, Path=path)
    button(chooser, "Open").click()
    button(page, "Choose workspace").filter(has_text=f"{alias}: ").wait_for()


def composer(page):
    return page.get_by_role("textbox", name="@ files or sessions")


def clear_composer(page):
    """By its keys: the editor can miss the selection that Playwright's `clear` makes."""
    composer(page).press("Control+a")
    composer(page).press("Backspace")


def send(page, text):
    composer(page).press_sequentially(text)
    button(page, "Send message").click()


def approval(page):
    return page.get_by_role("group", name="Approval details")


def open_files(page):
    button(page, "Open right sidebar").click()
    page.get_by_role("button", name="Workspace files").click()
