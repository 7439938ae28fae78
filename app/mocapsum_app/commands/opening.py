"""Opening takes, and what to ask when that fails.

A take brings along the lanes of its annotation files, its folder's labels and a lane for the user. They are
in its project before the session has it, so they are no edits, and opening a take writes nothing.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mocapsum_app import preferences
from mocapsum_app.commands.base import Commands
from mocapsum_app.commands.saving import Saving
from mocapsum_app.session.session import Session
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MissingOption, MocapError, NotOneTake
from mocapsum_core.exchange.annotation_files import added_by_file, annotation_files
from mocapsum_core.project.carrying import Carried, carry
from mocapsum_core.project.encoding import SUFFIX, DamagedProject
from mocapsum_core.project.generations import place_key
from mocapsum_core.project.lanes import add_lane, own_lane
from mocapsum_core.project.linking import link_to
from mocapsum_core.project.model import Project
from mocapsum_core.project.own_video import VIDEO_SUFFIXES, NotItsVideo, is_video
from mocapsum_core.project.places import project_path
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.project.video_rows import is_frame_for_frame
from mocapsum_core.project.vocabulary import with_names
from mocapsum_core.readers import video
from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.readers.loading import SUFFIXES
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake, RecordingMissing, open_take
from mocapsum_core.util.progress import Progress

Afterwards = Callable[[], object]
OPEN_JOB = "open"
READ_AGAIN_JOB = "read again"


def read_with_annotations(paths: Sequence[Path], options: LoadOptions | None, progress: Progress) -> OpenTake:
    take = open_take(*paths, options=options, progress=progress, reader=read_take_isolated)
    for path in annotation_files(take.recording.sources):
        try:
            added = added_by_file(take, path)
            take.project.vocabulary = with_names(take.project.vocabulary, added.label_names)
            for lane in added.lanes:
                insertion, _ = add_lane(take.project, lane)
                insertion.apply(take.project)
        except MocapError as error:
            take.notices.append(f"{path.name} is left out: {error}")
    return take


def add_own_lane(session: Session, take: OpenTake) -> None:
    project = take.project
    author = project.annotator or session.author_name
    lane = own_lane(project, author, "marks", session.own_lane_name("marks"))
    if project.lane_by_id(lane.id) is None:
        project.lanes.insert(0, lane)


class Opening(Commands):
    folder_wanted = Signal(object)
    video_left_over = Signal(object)
    """The path of a video that was given with the open take, but is not one take with it."""

    def __init__(self, session: Session, window: QWidget, saving: Saving) -> None:
        super().__init__(session, window)
        self._saving = saving
        self._just_opened = False
        self.prepare: Callable[[Recording], None] = lambda recording: None
        """What the views can work out on the loading thread."""
        session.cleaning.changed.connect(self._skip_bad_start)
        session.options_changed.connect(self._read_again)

    def open(self) -> None:
        if paths := self.ask_for_take(self.tr("Open a take: one file, or one for each dancer")):
            self.open_paths(paths)

    def open_video(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in VIDEO_SUFFIXES)
        filters = self.tr("Videos ({0});;All files (*)").format(patterns)
        if path := asking.file_to_open(self.window, self.tr("Open a video to mark"), filters):
            self.open_paths([path])

    def ask_for_take(self, title: str) -> list[Path]:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in (*SUFFIXES, SUFFIX))
        filters = self.tr("Takes ({0});;All files (*)").format(patterns)
        return asking.files_to_open(self.window, title, filters)

    def open_demo(self) -> None:
        def work(progress: Progress) -> Path:
            from mocapsum_core.demo.install import install_demo

            return install_demo()

        def done(path: Path) -> None:
            self.open_paths([path])

        self.session.jobs.start(self.tr("Making the demo"), work, done, key=OPEN_JOB, for_take=False)

    def open_paths(
        self, paths: Sequence[Path], options: LoadOptions | None = None, then: Afterwards = lambda: None
    ) -> None:
        """Load in the background; the open take stays usable until the new one has arrived."""
        self.session.autosave.flush()

        def work(progress: Progress) -> OpenTake:
            take = read_with_annotations(paths, options, progress)
            self.prepare(take.recording)
            return take

        self.session.jobs.start(
            self.tr("Opening {0}").format(paths[0].name),
            work,
            lambda take: self._show(take, then),
            failed=lambda error: self._recover(error, list(paths), options or LoadOptions(), then),
            key=OPEN_JOB,
            for_take=False,
        )

    def join_video(self, path: Path) -> None:
        """A video that has been attached to its own keypoints becomes one take with them."""
        take = self.recording
        if not (take.is_flat and is_video(path)) or take.video:
            return

        def done(film: Recording) -> None:
            if is_frame_for_frame(take.clock, film.clock):
                self.open_paths([*take.sources, path], then=self.session.autosave.touch)

        title = self.tr("Opening {0}").format(path.name)
        # The panel says what is wrong with a video.
        self.session.jobs.start(title, partial(video.read, path), done, failed=lambda error: None, quiet=True)

    def take_options(self) -> None:
        from mocapsum_app.dialogs.load_options import LoadOptionsDialog

        current = self.session.project.options
        dialog = LoadOptionsDialog(self.window, self.recording.sources[0], current, take=self.recording)
        if dialog.ask() and dialog.options != current:
            self.session.set_options(**structs.asdict(dialog.options))

    def remember_playhead(self) -> None:
        if self.session.take:
            preferences.remember(self._playhead_key(), self.playback.index)

    def _playhead_key(self) -> str:
        return f"playheads/{place_key(Path(self.session.project.take.paths[0]))}"

    def _skip_bad_start(self) -> None:
        """Many takes open on a T-pose or on nothing, which looks like a failed import."""
        cleaned = self.session.cleaning.cleaned
        if cleaned is None or not self._just_opened:
            return
        self._just_opened = False
        if self.playback.index == 0 and not self.playback.playing:
            self.playback.seek(int(cleaned.usable.argmax()))

    def _show(self, take: OpenTake, then: Afterwards) -> None:
        if not self._saving.may_leave():
            return
        self.remember_playhead()
        add_own_lane(self.session, take)
        if entry := self.session.folder.entry_of(take):
            take.project.vocabulary = entry.labels_with(take.project.vocabulary)
        self.session.open(take)
        self.playback.seek(preferences.recall(self._playhead_key(), 0))
        self._just_opened = True
        preferences.note_opened([Path(name) for name in take.project.take.paths])
        notes = [*take.notices, *take.recording.warnings]
        if take.file.in_data_folder:
            text = self.tr("The take's folder is read-only, so your work is kept in {0}.")
            notes.append(text.format(take.file.path))
        self.notices.warn(*notes)
        if events := len(take.recording.events):
            text = self.tr("This file holds {0} events; the File menu imports them.")
            self.notices.said.emit(text.format(events))
        then()

    def _recover(self, error: MocapError, paths: list[Path], options: LoadOptions, then: Afterwards) -> None:
        def remember_answer() -> None:
            self.session.autosave.touch()
            then()

        def attach_videos() -> None:
            then()
            for path in videos:
                self.video_left_over.emit(path)

        videos = [path for path in paths if is_video(path)]
        motion = [path for path in paths if path not in videos]
        if isinstance(error, MissingOption):
            from mocapsum_app.dialogs.load_options import LoadOptionsDialog

            dialog = LoadOptionsDialog(self.window, paths[0], options, missing=error)
            if dialog.ask():
                self.open_paths(paths, dialog.options, remember_answer)
        elif isinstance(error, RecordingMissing):
            question = self.tr("The recording is no longer at {0}. Has it moved?").format(error.recording)
            if asking.confirm(self.window, self.tr("Recording not found"), question, self.tr("Find it…")):
                found = self.ask_for_take(self.tr("Find the recording: one file for each dancer"))
                if found:
                    self.open_paths([project_path(paths[0]), *found], options, remember_answer)
        elif isinstance(error, DamagedProject):
            if self._repair(ProjectFile(error.path), error):
                self.open_paths(paths, options, then)
        elif videos and motion:
            # A video of something else, or one that is damaged or only sound, must not keep the take shut.
            self.open_paths(motion, options, attach_videos)
        elif isinstance(error, NotOneTake) and not isinstance(error, NotItsVideo):
            question = self.tr("{0}\n\nAre they several takes, to be opened one after another?").format(error)
            answers = [self.tr("Several takes"), self.tr("One take: choose again…")]
            answer = asking.choose(self.window, self.tr("One take or several?"), question, answers)
            if answer == 0:
                self.folder_wanted.emit(paths[0].parent)
                self.open_paths(paths[:1], options, then)
            elif answer == 1:
                self.open()
        else:
            raise error

    def _repair(self, file: ProjectFile, error: MocapError) -> bool:
        """Whether the user chose a repair."""
        repairs = {}
        if generation := file.last_generation():
            project, saved = generation.version.project, generation.path.stat().st_mtime
            text = self.tr("Restore {0} marks and segments from {1:%Y-%m-%d %H:%M}")
            count = sum(len(lane.items) for lane in project.lanes)
            repairs[file.restore] = text.format(count, datetime.fromtimestamp(saved))
        repairs[file.set_aside] = self.tr("Start afresh")
        question = self.tr("{0}\n\nThe damaged file is kept beside it, whichever you choose.").format(error)
        answer = asking.choose(self.window, self.tr("Damaged project"), question, list(repairs.values()))
        if answer is None:
            return False
        repair = list(repairs)[answer]
        repair()
        return True

    def _read_again(self) -> None:
        jobs = self.session.jobs
        project = self.session.project
        paths = self.recording.sources
        options = project.options
        old = project.take

        def work(progress: Progress) -> tuple[Recording, Carried]:
            recording = read_take_isolated(paths, options, progress)
            return recording, carry(Project(take=old), recording, link_to(recording))

        def done(result: tuple[Recording, Carried]) -> None:
            recording, carried = result
            link = carried.project.take
            # With a partner's file missing, the link stays that of the whole take.
            self.session.show_read_again(recording, link if len(paths) == len(old.paths) else old)
            if link.signatures != old.signatures and carried.notice:
                self.notices.warn(carried.notice)

        def failed(error: MocapError) -> None:
            self.session.withdraw_options()
            raise error

        def cancelled() -> None:
            # Unless another reading has taken over, the project would claim options that were never applied.
            unread = self.session.project.options != self.session.read_with
            if unread and not jobs.is_running(READ_AGAIN_JOB):
                self.session.withdraw_options()

        if options == self.session.read_with:
            jobs.cancel(READ_AGAIN_JOB)
        else:
            title = self.tr("Reading again")
            jobs.start(title, work, done, failed=failed, cancelled=cancelled, key=READ_AGAIN_JOB)
