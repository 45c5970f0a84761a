"""A Tk window with a text field, which prints what it receives. Arguments: title, x, y."""

import json
import sys
import tkinter

title, x, y = sys.argv[1:]


def tell(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


def tell_pointer(kind):
    def handler(event):
        if event.num not in (4, 5):
            tell(kind, x=event.x_root, y=event.y_root, button=event.num)
        elif kind == "press":  # Tk reports the sideways wheel as the other one with Shift
            turn, sideways = (-1, 1)[event.num - 4], event.state & 1
            tell("wheel", right=turn * sideways, down=turn * (1 - sideways))

    return handler


def select_all(_):
    field.tag_add("sel", "1.0", "end-1c")
    return "break"


def changed(_):
    if field.edit_modified():
        tell("text", text=field.get("1.0", "end-1c"))
        field.edit_modified(False)


root = tkinter.Tk()
root.title(title)
root.geometry(f"400x300+{x}+{y}")
field = tkinter.Text(root, background="#ff8000")
field.pack(fill="both", expand=True)
field.focus()
field.bind("<ButtonPress>", tell_pointer("press"))
field.bind("<ButtonRelease>", tell_pointer("release"))
field.bind("<Motion>", tell_pointer("motion"))
field.bind("<KeyPress>", lambda event: tell("key", key=event.keysym))
field.bind("<Double-Button-1>", lambda event: (tell("double"), tell_pointer("press")(event)))
field.bind("<Control-a>", select_all)
field.bind("<F8>", lambda _: root.focus_force())
field.bind("<F9>", lambda _: root.destroy())
field.bind("<<Modified>>", changed)
field.wait_visibility()
tell("ready")
root.mainloop()
