"""A GTK 3 window with a text field, which prints what it receives. Arguments: title, x, y."""

import json
import signal
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

title, x, y = sys.argv[1:]


def tell(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


def tell_pointer(kind):
    return lambda _, event: tell(kind, x=int(event.x_root), y=int(event.y_root), button=event.button)


def open_menu():
    menu.popup_at_widget(field, Gdk.Gravity.CENTER, Gdk.Gravity.CENTER, None)


def grab_keyboard():
    seat = window.get_display().get_default_seat()
    seat.grab(window.get_window(), Gdk.SeatCapabilities.KEYBOARD, False, None, None, None)
    tell("grabbed")


def ask_to_be_moved():
    window.begin_move_drag(1, int(x) + 50, int(y) + 50, 0)


menu = Gtk.Menu()
for label in "abc":
    menu.append(Gtk.MenuItem(label=label, visible=True))
menu.connect("deactivate", lambda _: tell("menu closed"))
for number, handler in {
    signal.SIGUSR1: open_menu,
    signal.SIGUSR2: grab_keyboard,
    signal.SIGHUP: ask_to_be_moved,
}.items():
    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, handler)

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
