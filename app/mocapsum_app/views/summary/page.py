"""The Summary in the viewer's place, with its buttons."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy

from mocapsum_app import theme
from mocapsum_app.actions.registry import Actions
from mocapsum_app.commands.summarizing import Summarizing
from mocapsum_app.views.panels.base import Panel
from mocapsum_app.views.storyboard.thumbnails import artist_for
from mocapsum_app.views.summary.canvas import SummaryCanvas
from mocapsum_app.widgets.basic import column, label, row, slider
from mocapsum_core.readers.video_frames import still
from mocapsum_core.util.progress import Progress, paced

if TYPE_CHECKING:
    from mocapsum_core.figures.summary import SummaryBoard

DRAWING_JOB = "summary picture"
SETTLE_MS = 120
"""A drag, of an edge or of the slider, is followed once it rests."""


class SummaryPage(Panel):
    def __init__(self, summarizing: Summarizing, actions: Actions) -> None:
        session = summarizing.session
        super().__init__(session.project_changed, session.selection.lane_changed, delay_ms=SETTLE_MS)
        self.setAccessibleName(self.tr("Summary page"))
        self._session = session
        self._summarizing = summarizing
        self._drawn_from: tuple[object, ...] = ()
        self.canvas = SummaryCanvas(session.playback)
        self.about = label(tone="muted", wrap=False)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.zoom = slider(
            self.tr("Size of the Summary"), minimum=10, maximum=30, minimumWidth=60, maximumWidth=100
        )
        self.zoom.valueChanged.connect(lambda tenths: self.canvas.set_zoom(tenths / 10))
        self.zoom.setValue(13)
        self.to_lane = actions.button("summary_to_lane", self.tr("Put on the timeline"))
        self.save = actions.button("save_summary", self.tr("Save as…"))
        self.handout = actions.button("save_handout", self.tr("Handout…"))
        self.clip = actions.button("make_summary_clip", self.tr("Make a clip…"))
        size = label(self.tr("Size"), wrap=False)
        self._viewing = row(self.about, size, self.zoom, self.to_lane)
        self._viewing.setStretchFactor(self.about, 1)
        self._saving = row(self.save, self.handout, self.clip)
        self._tools = row(self._viewing, self._saving, margin=6)
        self._tools.setStretchFactor(self._viewing, 1)
        self._layout = column(self._tools, self.canvas, spacing=0)
        self._layout.setStretchFactor(self.canvas, 1)
        self.setLayout(self._layout)
        for signal in (summarizing.changed, session.cleaning.changed, theme.notifier.changed):
            signal.connect(self._draw)
        session.jobs.changed.connect(self._explain)

    def sizeHint(self) -> QSize:
        return QSize(820, 560)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Between panels, the buttons take two rows."""
        super().resizeEvent(event)
        needed = (
            self._viewing.sizeHint().width() + self._saving.sizeHint().width() + 3 * self._tools.spacing()
        )
        direction = QBoxLayout.Direction
        self._tools.setDirection(direction.LeftToRight if self.width() >= needed else direction.TopToBottom)
        self._layout.activate()
        self._explain()

    def refresh(self) -> None:
        self._summarizing.update()
        self._draw()

    def _draw(self) -> None:
        session = self._session
        summary = self._summarizing.summary
        take, cleaned = session.recording, session.cleaning.cleaned
        vocabulary, colours = session.project.vocabulary, theme.colours()
        self._explain()
        for button in (self.to_lane, self.save, self.handout, self.clip):
            button.setEnabled(summary is not None)
        if summary is None or take is None:
            self._drawn_from = ()
            session.jobs.cancel(DRAWING_JOB)
            self.canvas.show_board(None)
            self.canvas.setAccessibleDescription("")
            return
        wanted = (summary, vocabulary, colours, id(cleaned))
        if wanted == self._drawn_from or not self.isVisible():
            return
        self._drawn_from = wanted

        def work(progress: Progress) -> "SummaryBoard":
            from mocapsum_core.figures.bands import Palette
            from mocapsum_core.figures.summary import SummaryBoard

            palette = Palette(colours.text, colours.muted, card=colours.base, ground=colours.window)
            # The board is drawn on the window's thread, so a video's stills are decoded here.
            rows = [pose.row for figure in summary.figures for pose in figure.poses]
            stills = {row: still(take.video, row) for row in paced(rows, progress, "") if take.video}
            artist = artist_for(take, cleaned, stills=lambda video, row: stills.get(row))
            return SummaryBoard(take, summary, artist, vocabulary, palette)

        self.canvas.setAccessibleDescription(str(summary))
        session.jobs.start(
            self.tr("Drawing the Summary"), work, self.canvas.show_board, key=DRAWING_JOB, quiet=True
        )

    def _explain(self) -> None:
        if not self.isVisible():
            return
        figures = self._summarizing.figures()
        about = self.tr("Summary of “{0}”. Click a pose to go there, or double-click to play.")
        about = about.format(figures.name) if figures else ""
        metrics = self.about.fontMetrics()
        self.about.setText(metrics.elidedText(about, Qt.TextElideMode.ElideRight, self.about.width()))
        if self._summarizing.problem:
            message = self._summarizing.problem
        elif figures or any(not job.quiet for job in self._session.jobs.running):
            message = self.tr("Finding the figures and their key poses…")
        else:
            message = self.tr(
                "There are no figures yet. Press Analyse, or choose a lane of labelled segments."
            )
        self.canvas.set_message(message)
