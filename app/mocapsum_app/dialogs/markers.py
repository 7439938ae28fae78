"""Which markers to swap or ignore."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import choice, label
from mocapsum_core.errors import MocapError
from mocapsum_core.recording import Recording


def ask_markers(parent: QWidget, title: str, take: Recording, span: tuple[int, int], count: int) -> list[str]:
    if len(take.point_names) < count:
        raise MocapError(QCoreApplication.translate("Markers", "This take has no markers."))
    boxes = [
        choice(QCoreApplication.translate("Markers", "Marker {0}").format(number + 1))
        for number in range(count)
    ]
    for number, box in enumerate(boxes):
        box.addItems(take.point_names)
        box.setCurrentIndex(number)
    frames = take.clock.frame_at(span[0]), take.clock.frame_at(span[1] - 1)
    text = QCoreApplication.translate(
        "Markers", "From frame {0} to {1}, for analysis only. The file is never changed."
    )
    if not Dialog(parent, title, label(text.format(*frames)), *boxes).ask():
        return []
    names = [take.point_names[box.currentIndex()] for box in boxes]
    if len(set(names)) < count:
        raise MocapError(QCoreApplication.translate("Markers", "Choose two different markers."))
    return names
