"""A GTK 3 window with a text field, which prints what it receives. Arguments: title, x, y."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

title, x, y = sys.argv[1:]


def tell(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


def tell_pointer(kind):
    return lambda _, event: tell(kind, x=int(event.x_root), y=int(event.y_root), button=event.button)


window = Gtk.Window(title=title, default_width=400, default_height=300)
window.move(int(x), int(y))
field = Gtk.TextView()
field.connect("button-press-event", tell_pointer("press"))
field.connect("button-release-event", tell_pointer("release"))
field.get_buffer().connect("changed", lambda buffer: tell("text", text=buffer.props.text))
window.connect("map-event", lambda *_: tell("ready"))
window.add(field)
window.show_all()
Gtk.main()
