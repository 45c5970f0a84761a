"""A Qt 6 window with a text field, which prints what it receives. Arguments: title, x, y."""

import json
import sys

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication, QPlainTextEdit

title, x, y = sys.argv[1:]


def tell(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


application = QApplication([])
field = QPlainTextEdit(windowTitle=title)
field.setGeometry(int(x), int(y), 400, 300)
field.textChanged.connect(lambda: tell("text", text=field.toPlainText()))
application.focusChanged.connect(lambda _, now: tell("focus", has=now is not None))
field.show()
QTimer.singleShot(0, lambda: tell("ready"))
application.exec()
