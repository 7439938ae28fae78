"""The project's video and music. The chosen file is heard and gives the waveform."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from mocapsum_app import theme
from mocapsum_app.actions.registry import Actions
from mocapsum_app.session.session import Session
from mocapsum_app.views.media.lining_up import LiningUp, relink
from mocapsum_app.views.media.screen import Screen
from mocapsum_app.views.media.waveform import read_waveform
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import button, choice, column, configured, offer, row, tool_button
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.stills import Line, Skeletons
from mocapsum_core.project.edits import SetProject
from mocapsum_core.project.own_video import VIDEO_SUFFIXES
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.readers import video as video_reader
from mocapsum_core.recording import Recording

if TYPE_CHECKING:
    from mocapsum_app.views.media.follower import Follower

SUFFIXES = (
    *VIDEO_SUFFIXES,
    ".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".opus", ".aif", ".aiff", ".wma",
)  # fmt: skip
WAVEFORM_JOB = "waveform"


def _tool(name: str) -> QToolButton:
    return configured(tool_button(name), toolTip=name, autoRaise=True)


class MediaPanel(QWidget):
    """Sound plays while the panel is hidden, too."""

    attached = Signal(object)
    """The path of a file that was not attached before."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Video and music"))
        self._session = session
        self._followers: dict[str, Follower] = {}
        self._problems: dict[str, str] = {}
        """Why a file is not playing, by its path."""
        self._films: dict[str, Recording | str] = {}
        """Each video as a take, by its path; or else a sentence to show in its place."""
        self._waveform_of = ""
        self.display = Screen()
        self.display.lines_at = self._skeletons_at
        self.files = choice(self.tr("The file to show and hear"))
        self.mute = _tool(self.tr("Mute"))
        self.adder = _tool(actions.title("attach_media"))
        self.remover = _tool(actions.title("remove_media"))
        self.line_up = button(self.tr("Line up"), self._refresh)
        self.locator = actions.button("locate_media")
        self.lining_up = LiningUp(session)
        self.mute.setCheckable(True)
        self.line_up.setCheckable(True)
        tools = row(self.files, self.locator, self.line_up, self.mute, self.adder, self.remover, spacing=2)
        tools.setStretch(0, 1)
        self.setLayout(column(self.display, column(tools, self.lining_up, margin=4), spacing=0))
        self.adder.clicked.connect(actions["attach_media"].trigger)
        self.remover.clicked.connect(actions["remove_media"].trigger)
        actions.serve(self)
        self.mute.toggled.connect(self._refresh)
        self.mute.toggled.connect(self._paint_icons)
        self.files.currentIndexChanged.connect(self._refresh)
        session.take_changed.connect(self._start_afresh)
        session.project_changed.connect(self._follow_project)
        session.playback.moved.connect(self._show_picture)
        session.playback.state_changed.connect(self._show_picture)
        theme.notifier.changed.connect(self._paint_icons)
        self._links: tuple[MediaLink, ...] | None = None
        self._follow_project()

    def _paint_icons(self) -> None:
        if self.isVisible():
            self.mute.setIcon(theme.icon("volume-off" if self.mute.isChecked() else "volume-high"))
            self.adder.setIcon(theme.icon("plus"))
            self.remover.setIcon(theme.icon("close"))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._paint_icons()
            self._refresh()
        return super().event(event)

    @property
    def link(self) -> MediaLink | None:
        """The chosen file."""
        path = self.files.currentData()
        return next((link for link in self._session.project.media if link.path == path), None)

    def heard_path(self) -> str | None:
        """The file whose sound plays with the take, if any does."""
        chosen = self._followers.get(self.files.currentData())
        return chosen.link.path if chosen and chosen.has_sound and not self.mute.isChecked() else None

    def attach(self, path: Path) -> None:
        if self._session.recording is None:
            raise MocapError(self.tr("Open a take before attaching video or music to it."))
        name = self._existing(path)
        media = self._session.project.media
        if all(link.path != name for link in media):
            # Beats that are there already cannot have been set against this file.
            added = MediaLink(name, carries_beats=False if self._session.project.beats.indices else None)
            self._session.edit(SetProject({"media": (*media, added)}), self.tr("Attach video or music"))
            self.attached.emit(Path(name))
        self._choose(name)

    def attach_media(self) -> None:
        if path := self._ask(self.tr("Attach video or music")):
            self.attach(path)

    def locate_media(self) -> None:
        """Ask where the chosen file is now. Its offset is kept."""
        link = self.link
        if link is None:
            return
        path = self._ask(self.tr("Locate {0}").format(Path(link.path).name))
        if path is None:
            return
        name = self._existing(path)
        if name != link.path:
            already = any(each.path == name for each in self._session.project.media)
            moved = None if already else structs.replace(link, path=name)
            relink(self._session, link, moved, self.tr("Locate video or music"))
        self._choose(name)

    def remove_media(self) -> None:
        if link := self.link:
            if self._is_own(link.path):
                raise MocapError(self.tr("This video is the take itself, so it cannot be removed."))
            relink(self._session, link, None, self.tr("Remove video or music"))

    def _is_own(self, path: str) -> bool:
        take = self._session.recording
        return bool(take and take.video and str(take.video.path) == path)

    def _ask(self, title: str) -> Path | None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        filters = self.tr("Video and sound ({0});;All files (*)").format(patterns)
        return asking.file_to_open(self, title, filters)

    def _existing(self, path: Path) -> str:
        if not path.is_file():
            raise MocapError(self.tr("There is no file {0}.").format(path))
        return os.path.abspath(path)  # noqa: PTH100 (resolve follows links)

    def _choose(self, path: str) -> None:
        if self._problems.pop(path, None):
            self._links = None
            self._follow_project()
        self.files.setCurrentIndex(self.files.findData(path))

    def _start_afresh(self) -> None:
        self._problems = {}
        self._films = {}
        self._links = None
        self._waveform_of = ""

    def _follow_project(self) -> None:
        if self._session.project.media == self._links:
            return
        self._links = self._session.project.media
        links = {link.path: link for link in self._links}
        for path in self._followers.keys() - links.keys():
            self._followers.pop(path).close()
        self._problems = {path: problem for path, problem in self._problems.items() if path in links}
        for path, link in links.items():
            if path in self._followers:
                self._followers[path].set_link(link)
            elif path not in self._problems:
                self._open(link)
        offer(self.files, [(Path(path).name, path) for path in links])
        self._refresh()

    def _open(self, link: MediaLink) -> None:
        if not os.path.isfile(link.path):  # noqa: PTH113 (Path.is_file raises where a folder may not be read)
            text = self.tr("{0} is no longer there. Locate it, or remove it.")
            self._give_up(link.path, text.format(link.path))
            return
        try:
            from mocapsum_app.views.media.follower import Follower
        except ImportError as error:
            text = self.tr("Video and sound cannot be played, because a system library is missing ({0}).")
            self._give_up(link.path, text.format(error))
            return
        follower = self._followers[link.path] = Follower(self._session.playback, link, self)
        follower.changed.connect(self._refresh)

    def _give_up(self, path: str, problem: str) -> None:
        self._problems[path] = problem
        self._session.notices.failed.emit(problem)

    def _shown_follower(self) -> "Follower | None":
        """The chosen file; or, while music is chosen, the first video."""
        chosen = self._followers.get(self.files.currentData())
        if chosen is None or chosen.has_picture or not chosen.loaded:
            return chosen
        return next((each for each in self._followers.values() if each.has_picture), chosen)

    def _refresh(self) -> None:
        for path in [path for path, follower in self._followers.items() if follower.failure]:
            follower = self._followers.pop(path)
            follower.close()
            text = self.tr("{0} cannot be played: {1}.")
            self._give_up(path, text.format(Path(path).name, follower.failure))
        path = self.files.currentData()
        chosen = self._followers.get(path)
        shown = self._shown_follower()
        for follower in self._followers.values():
            follower.set_heard(follower is chosen and not self.mute.isChecked())
        ready = chosen if chosen and chosen.loaded else None
        self.lining_up.set_follower(ready)
        may_move = bool(ready) and not self._is_own(path)
        self.lining_up.setVisible(may_move and self.line_up.isChecked())
        self.line_up.setVisible(may_move)
        self.locator.setVisible(path in self._problems)
        self.mute.setEnabled(bool(ready and ready.has_sound))
        self.remover.setEnabled(path is not None and not self._is_own(path))
        self.adder.setEnabled(self._session.recording is not None)
        self._show_picture()
        self._show_waveform(ready if ready and ready.has_sound else shown)

    def _show_picture(self) -> None:
        path = self.files.currentData()
        follower = self._shown_follower()
        if follower is None:
            self.display.show_message(self._problems.get(path) or self.tr("No video or music is attached."))
        elif not follower.loaded:
            self.display.show_message(self.tr("Opening…"))
        elif not follower.has_picture:
            text = self.tr(
                "Sound only. Its waveform is on the timeline.\nIt plays on if you close this panel."
            )
            self.display.show_message(text)
        elif self._is_own(follower.link.path):
            self.display.show_message(self.tr("This video is the take, and is shown in the main view."))
        elif not follower.in_range and follower.wanted < 0:
            self.display.show_message(self.tr("The video starts later."))
        elif not follower.in_range:
            self.display.show_message(self.tr("The video has ended."))
        elif self.isVisible():
            film = self._film(follower.link.path)
            if isinstance(film, str):
                self.display.show_message(film)
            elif film.video:
                self.display.show_frame(film.video, film.video.row_at(follower.wanted))

    def _film(self, path: str) -> Recording | str:
        def keep(film: Recording | str) -> None:
            self._films[path] = film
            self._show_picture()

        if path not in self._films:
            self._films[path] = self.tr("Opening…")
            work = partial(video_reader.read, Path(path))
            title = self.tr("Opening {0}").format(Path(path).name)
            self._session.jobs.start(title, work, keep, failed=lambda error: keep(str(error)), quiet=True)
        return self._films[path]

    def _skeletons_at(self, frame: int) -> list[Line]:
        """Keypoints without a video of their own are taken to be of the one that is shown."""
        take, follower = self._session.recording, self._shown_follower()
        film = self._films.get(follower.link.path) if follower else None
        if not (take and take.is_flat and not take.video and follower and isinstance(film, Recording)):
            return []
        assert film.video
        seconds = follower.link.take_time(film.video.start_s + film.clock.time_at(frame))
        row = take.clock.index_at_time(seconds)
        return Skeletons(take, film.video).lines(row) if take.clock.holds(row) else []

    def _show_waveform(self, follower: "Follower | None") -> None:
        session = self._session
        path = follower.link.path if follower and follower.has_sound else ""
        if path == self._waveform_of and (path or session.overlays.waveform is None):
            return
        self._waveform_of = path
        session.jobs.cancel(WAVEFORM_JOB)
        session.overlays.set_waveform(None)
        if follower and path:
            session.jobs.start(
                self.tr("Reading the sound"),
                partial(read_waveform, path, follower.duration),
                session.overlays.set_waveform,
                key=WAVEFORM_JOB,
            )
