"""The Folder panel: the takes of a study, and the menus of what is done to them."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.actions.study import FOLDER_MENUS
from mocapsum_app.commands.folder import FolderBrowsing
from mocapsum_app.views.study.disputes import Disputes
from mocapsum_app.views.study.take_table import TakeTable
from mocapsum_app.widgets.basic import column, label, menu_button, row


class StudyPanel(QWidget):
    def __init__(self, browsing: FolderBrowsing, actions: Actions) -> None:
        super().__init__()
        self._session = browsing.session
        self.setAccessibleName(self.tr("Folder"))
        self.heading = label(self.tr("Open a folder of takes from the File menu."), "heading", wrap=False)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.takes = TakeTable()
        self.disputes = Disputes(self._session, actions)
        menus = row(*(menu_button(actions.menus[name]) for name in FOLDER_MENUS))
        self.learn = actions.button("learn_marking", primary=True)
        self.teacher = actions.button("review_most_doubtful", self.tr("Review what teaches it most"))
        learning = row(self.learn, self.teacher)
        layout = column(self.heading, menus, self.takes, learning, self.disputes, margin=6)
        layout.setStretchFactor(self.takes, 1)
        self.setLayout(layout)
        self.takes.opened.connect(browsing.open_named)
        self.takes.tagged.connect(browsing.set_tag, Qt.ConnectionType.QueuedConnection)
        self.takes.itemSelectionChanged.connect(self._note_chosen)
        browsing.take_chosen.connect(self.takes.choose_only)
        browsing.disputes_reached.connect(self.disputes.visit_first)
        self._session.folder.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(340, 500)

    def _note_chosen(self) -> None:
        self._session.folder.chosen = self.takes.chosen()

    def _show(self) -> None:
        folder = self._session.folder
        study = folder.study
        if study is None:
            return
        text = self.tr("{0}: {1} takes, blind") if folder.is_blind else self.tr("{0}: {1} takes")
        self.heading.setText(text.format(study.folder.name, len(study.entries)))
        entry = folder.entry_of(self._session.take)
        doubtful = folder.most_doubtful
        self.takes.most_doubtful = doubtful.name if doubtful else ""
        self.takes.show_entries(study.entries, study.tag_names, entry.name if entry else "")
        self.learn.setVisible(not folder.is_blind)
        self.teacher.setVisible(doubtful is not None)
        self._note_chosen()
