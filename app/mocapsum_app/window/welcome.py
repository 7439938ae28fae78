"""What the window shows before a take is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.preferences import recent_takes
from mocapsum_app.session.session import Session
from mocapsum_app.widgets.basic import STRETCH, boxed, column, configured, label, row, tooltip
from mocapsum_app.window.job_bar import JobBar


def take_title(paths: list[Path]) -> str:
    names = " + ".join(path.name for path in paths)
    return f"{names}  —  {paths[0].parent.name}"


class Welcome(QWidget):
    def __init__(self, session: Session, actions: Actions, open_paths: Callable[[list[Path]], None]) -> None:
        super().__init__()
        takes = recent_takes()
        self.recent = configured(QListWidget(), accessibleName=self.tr("Recent takes"))
        self.recent.setMaximumHeight(190)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for paths in takes:
            item = QListWidgetItem(take_title(paths), self.recent)
            item.setToolTip(tooltip(str(paths[0])))
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: open_paths(takes[self.recent.row(item)]))
        recent = boxed(column(label(self.tr("Recent takes"), "heading"), self.recent))
        card = column(
            label("mocapsum", "title"),
            label(self.tr("Mark key poses in motion capture, and find them in every repetition."), "muted"),
            row(
                actions.button("open", self.tr("Open a take…"), primary=True),
                actions.button("open_folder", self.tr("Open a folder…")),
                actions.button("open_demo", self.tr("Try the synthetic demo")),
            ),
            label(
                self.tr("Or drop C3D, BVH, AMC, TRC or table files here. Two files make a couple."), "muted"
            ),
            recent,
            row(JobBar(session.jobs), STRETCH),
            spacing=14,
        )
        content = boxed(card)
        content.setFixedWidth(540)
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))
        recent.setVisible(bool(takes))
