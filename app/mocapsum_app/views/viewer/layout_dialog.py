"""Correcting a take's bones and subjects on a picture of the pose."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QListWidget, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.viewer import layout_draft
from mocapsum_app.views.viewer.layout_view import LayoutView, point_colours
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import boxed, button, choice, column, configured, label, offer, row, slider
from mocapsum_core.body.model import Body
from mocapsum_core.body.names import dancer_title
from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import BodyLayout
from mocapsum_core.readers.layout import forget_layout, layout_of, remember_layout


class LayoutDialog(asking.Dialog):
    """Nothing changes until it is accepted, and then it is one undo step."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        content = QWidget()
        super().__init__(parent, "", content)
        self.setWindowTitle(self.tr("Bones and dancers"))
        recording = session.recording
        assert recording is not None and recording.kind == "points"
        self._session = session
        self._names = recording.point_names
        self._drafts = [recording.body]
        self.view = LayoutView(SceneModel(recording), session.playback.index)
        self.moment = slider(self.tr("The moment shown"), maximum=len(recording) - 1)
        self.moment.setValue(session.playback.index)
        self.moment.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.points = configured(QListWidget(), accessibleName=self.tr("Points"), uniformItemSizes=True)
        self.points.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.points.setIconSize(QSize(10, 10))
        self.points.addItems(self._names)
        self.join = button(
            self.tr("&Join"), lambda: self._change(layout_draft.joined(self.body, self.view.picked))
        )
        self.part = button(
            self.tr("&Remove bones"), lambda: self._change(layout_draft.parted(self.body, self.view.picked))
        )
        self.spread = button(self.tr("Select &connected"), self._select_connected)
        self.undo = button(self.tr("Undo"), self._undo)
        self.undo.setShortcut(QKeySequence.StandardKey.Undo)
        self.owner = choice(self.tr("Give the selected points to"))
        self.keep = QCheckBox(self.tr("&Keep for my next takes with these points"))
        self.detect = button(self.tr("Go back to what was detected"), self._detect_again)
        self.buttons.addButton(self.detect, QDialogButtonBox.ButtonRole.ResetRole)
        self.notice = label(tone="warning")
        advice = self.tr(
            "Click points here or in the list, then join them or give them to a subject. Drag to orbit."
        )
        tools = boxed(
            column(
                self.points, row(self.join, self.part), row(self.spread, self.undo), self.owner, self.notice
            )
        )
        tools.setFixedWidth(290)
        sides = row(column(self.view, self.moment), tools, spacing=10)
        content.setLayout(column(label(advice, "muted"), sides, self.keep))
        sides.setStretch(0, 1)
        self.view.setSizePolicy(self.points.sizePolicy())
        self.resize(940, 640)
        self.moment.valueChanged.connect(self.view.show_row)
        self.view.clicked.connect(self._toggle)
        self.points.itemSelectionChanged.connect(self._follow_list)
        self.owner.activated.connect(self._give)
        self._refresh()

    @property
    def body(self) -> Body:
        return self._drafts[-1]

    def accept(self) -> None:
        if self.body != self._drafts[0] or self.keep.isChecked():
            layout = layout_of(self.body, self._names)
            if self.keep.isChecked():
                try:
                    remember_layout(self._names, layout)
                except MocapError as error:
                    self.notice.setText(str(error))
                    return
            self._session.set_options(layout=layout)
        super().accept()

    def _detect_again(self) -> None:
        if self.keep.isChecked():
            forget_layout(self._names)
        # An empty layout changes nothing, and yet stands in the way of a remembered one.
        self._session.set_options(layout=BodyLayout())
        super().accept()

    def _toggle(self, point: int | None) -> None:
        if point is None:
            self._select([])
            return
        others = [each for each in self.view.picked if each != point]
        self._select(others if point in self.view.picked else [*others, point])
        self.points.scrollToItem(self.points.item(point))

    def _select_connected(self) -> None:
        self._select(layout_draft.connected(self.body, self.view.picked))

    def _follow_list(self) -> None:
        chosen = [index.row() for index in self.points.selectedIndexes()]
        # Bones follow the order in which points were picked.
        kept = [point for point in self.view.picked if point in chosen]
        self.view.picked = kept + [point for point in chosen if point not in kept]
        self._refresh_tools()

    def _select(self, points: list[int]) -> None:
        self.view.picked = points
        with QSignalBlocker(self.points):
            self.points.clearSelection()
            for point in points:
                self.points.item(point).setSelected(True)
        self._refresh_tools()

    def _give(self) -> None:
        kind, _, name = self.owner.currentData().partition(":")
        self.owner.setCurrentIndex(0)
        if kind.startswith("new"):
            name = asking.text(self, self.tr("New subject"), self.tr("Name"))
            if not name:
                return
            if name in layout_draft.owner_names(self.body).values():
                self.notice.setText(self.tr("There is already a subject called “{0}”.").format(name))
                return
        if kind:
            to = None if kind == "nobody" else name
            self._change(layout_draft.given_to(self.body, self.view.picked, to, prop=kind.endswith("prop")))

    def _change(self, body: Body) -> None:
        if body != self.body:
            self._drafts.append(body)
        self._select([])
        self._refresh()

    def _undo(self) -> None:
        self._drafts.pop()
        self._refresh()

    def _refresh(self) -> None:
        body = self.view.body = self.body
        owners = layout_draft.owner_names(body)
        colours = point_colours(body, len(self._names))
        for point, name in enumerate(self._names):
            owner = owners.get(point, self.tr("nobody"))
            item = self.points.item(point)
            item.setText(name if not owner or name.startswith(f"{owner}:") else f"{name} ({owner})")
            item.setData(Qt.ItemDataRole.DecorationRole, QColor.fromRgbF(*colours[point].tolist()))
        entries: list[tuple[str, object]] = [(self.tr("Give to…"), "")]
        entries += [(dancer_title(each.name), f"dancer:{each.name}") for each in body.dancers]
        entries += [(self.tr("Prop {0}").format(each.name), f"prop:{each.name}") for each in body.props]
        entries += [(self.tr("A new dancer…"), "new dancer"), (self.tr("A new prop…"), "new prop")]
        offer(self.owner, [*entries, (self.tr("Nobody (left out of analysis)"), "nobody")])
        self.notice.setText("" if body.dancers else self.tr("Give some points to a dancer."))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(body.dancers))
        self.undo.setEnabled(len(self._drafts) > 1)
        self.view.redraw()
        self._refresh_tools()

    def _refresh_tools(self) -> None:
        picked = self.view.picked
        self.join.setEnabled(len(picked) > 1)
        self.part.setEnabled(bool(picked) and layout_draft.parted(self.body, picked) != self.body)
        self.spread.setEnabled(bool(picked))
        self.owner.setEnabled(bool(picked))
        self.view.update()
