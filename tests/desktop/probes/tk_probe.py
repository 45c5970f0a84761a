"""A Tk window with a text field, which prints what it receives. Arguments: title, x, y."""

import json
import sys
import tkinter

title, x, y = sys.argv[1:]


def tell(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


def tell_pointer(kind):
    def handler(event):
        held = [name for name, mask in (("ctrl", 4), ("shift", 1), ("alt", 8)) if event.state & mask]
        if event.num not in (4, 5):
            tell(kind, x=event.x_root, y=event.y_root, button=event.num, held=held)
        elif kind == "press":  # Tk reports the sideways wheel as the other one with Shift
            turn, sideways = (-1, 1)[event.num - 4], event.state & 1
            tell("wheel", right=turn * sideways, down=turn * (1 - sideways), held=held)

    return handler


def select_all(_):
    field.tag_add("sel", "1.0", "end-1c")
    return "break"


def changed(_):
    if field.edit_modified():
        tell("text", text=field.get("1.0", "end-1c"))
        field.edit_modified(False)


def open_dialog_later(_):
    dialog = tkinter.Toplevel()
    dialog.withdraw()
    dialog.title("Late")
    dialog.geometry("200x100+950+50")
    dialog.bind("<KeyPress>", lambda event: tell("key", key=event.keysym))
    dialog.bind("<F9>", lambda _: dialog.destroy())
    dialog.bind("<Map>", lambda _: tell("dialog"))
    root.after(1000, dialog.deiconify)


def open_helpers(_):
    for kind in ("dock", "tooltip"):
        helper = tkinter.Toplevel()
        helper.geometry("50x20+0+0")
        helper.attributes("-type", kind)
        helper.overrideredirect(kind == "tooltip")
        helper.wait_visibility()
    tell("helpers")


def fade(steps):
    """From blue back to orange, with no rest on the way."""
    field.configure(background=f"#{255 - steps * 12:02x}80{steps * 12:02x}")
    if steps:
        root.after(20, fade, steps - 1)


root = tkinter.Tk()
root.title(title)
root.geometry(f"400x300+{x}+{y}")
field = tkinter.Text(root, background="#ff8000", insertofftime=0)
field.pack(fill="both", expand=True)
field.focus()
field.bind("<ButtonPress>", tell_pointer("press"))
field.bind("<ButtonRelease>", tell_pointer("release"))
field.bind("<Motion>", tell_pointer("motion"))
field.bind("<KeyPress>", lambda event: tell("key", key=event.keysym))
field.bind("<Double-Button-1>", lambda event: (tell("double"), tell_pointer("press")(event)))
field.bind("<Control-a>", select_all)
field.bind("<F5>", lambda _: fade(20))
field.bind("<F6>", open_helpers)
field.bind("<F7>", open_dialog_later)
field.bind("<F8>", lambda _: root.focus_force())
field.bind("<F9>", lambda _: root.destroy())
field.bind("<<Modified>>", changed)
field.wait_visibility()
tell("ready")
root.mainloop()
