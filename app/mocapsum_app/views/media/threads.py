"""Keeps Qt's media threads from waiting for the interpreter."""

from PySide6.QtCore import QObject


def free_of_the_interpreter(*objects: QObject) -> None:
    """Call once on each media object made in Python, before it is used.

    When Qt first connects to an object or disconnects from it, PySide takes the GIL to look for a Python
    override of `connectNotify` or `disconnectNotify`, and remembers that there is none. If that first time
    is on a decoding thread while we hold the GIL and wait for that thread to end, both wait for ever.
    """
    for each in objects:
        QObject.disconnect(each.objectNameChanged.connect(each.deleteLater))
