"""What the window shows before a take is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QWidget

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
        self.recent.setMaximumHeight(130)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for paths in takes:
            item = QListWidgetItem(take_title(paths), self.recent)
            item.setToolTip(tooltip(str(paths[0])))
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: open_paths(takes[self.recent.row(item)]))
        recent = boxed(column(label(self.tr("Recent takes"), "heading"), self.recent))
        card = column(
            label("mocapsum", "title"),
            label(self.tr("Find the figures and key poses of a recorded dance, and share them."), "muted"),
            row(
                actions.button("open", self.tr("Open a take…"), primary=True),
                actions.button("open_folder", self.tr("Open a folder…")),
                actions.button("open_demo", self.tr("Try the synthetic demo")),
            ),
            label(
                self.tr(
                    "A take is one recording: a motion capture file, a table or a video. "
                    "You can also drop it here. Two files make a couple."
                ),
                "muted",
            ),
            label(self.tr("What would you like to do?"), "heading"),
            self._jobs(actions),
            recent,
            row(JobBar(session.jobs), STRETCH, actions.button("manual", self.tr("Read the manual"))),
            spacing=12,
        )
        content = boxed(card)
        content.setFixedWidth(660)
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))
        recent.setVisible(bool(takes))

    def _jobs(self, actions: Actions) -> QGridLayout:
        """Each job's button, beside what it gives."""
        titles = {
            "start_handout": "",
            "start_clip": "",
            "start_comparison": "",
            "open_video": self.tr("Mark a video"),
            "start_learning": "",
            "start_study": self.tr("Run a study"),
        }
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(6)
        grid.setColumnStretch(1, 1)
        for place, (action_id, title) in enumerate(titles.items()):
            grid.addWidget(actions.button(action_id, title), place, 0)
            grid.addWidget(label(actions.hint(action_id), "muted"), place, 1)
        return grid
