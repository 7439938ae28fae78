"""What a clip's picture is made of: a band of captions over one panel, or two."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from mocapsum_core.body.names import dancer_title
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.film.other import other_performance
from mocapsum_core.exchange.film.passages import Passage
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.summaries import SummarySource
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.figures.film.captions import Caption, caption_sheet, count_at, labels_between, tag_sheet
from mocapsum_core.figures.film.panels import InStep, LinkedScreen, Panel, Plain, Screen, Size
from mocapsum_core.figures.film.stage import Stage, Steps
from mocapsum_core.figures.png import pixels_of
from mocapsum_core.figures.pose import View
from mocapsum_core.project.model import Mark, Project
from mocapsum_core.project.own_video import is_video
from mocapsum_core.readers import video as video_reader
from mocapsum_core.readers.video_frames import Decoder
from mocapsum_core.recording import Recording, Video
from mocapsum_core.rhythm.contacts import contacts_of
from mocapsum_core.rhythm.footfalls import footfalls
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, in_turn, portion

BAND, TAG = 0.14, 0.06
"""The heights of the captions and of a performance's name, as shares of the picture's shorter side."""
GAP = 4
"""Pixels between two panels."""
MARK_S = 2.0
"""A mark's label stays this long, unless the next comes sooner."""
USUAL_SIZES = {".mp4": 720, ".gif": 360}
SIDES = {"front": (), "behind": ("from behind",), "mirror": ("as in a mirror",)}
BLANK = 40
"""The grey of a panel that has nothing to show."""


class Scene:
    """`files` closes the videos that it opens."""

    def __init__(
        self, job: ExportJob, passages: Sequence[Passage], files: ExitStack, progress: Progress
    ) -> None:
        self._job = job
        self._files = files
        options = job.options
        self.size = _size_of(job)
        self.missing_letters: set[str] = set()
        speed = () if options["speed"] == 1 else (f"speed {options['speed']:.0%}",)
        self._remarks = (*speed, *SIDES[options["side"]])
        self._has_counts = options["counts"] and any(passage.beats.indices for passage in passages)
        has_labels = options["labels"] and any(lane.items for passage in passages for lane in passage.lanes)
        has_band = self._has_counts or has_labels or self._remarks or options["title"]
        self._band_height = round(BAND * min(self.size)) if has_band else 0
        self._band = lru_cache(maxsize=16)(self._draw_band)
        self._tag_height = round(TAG * min(self.size)) if options["beside"] not in (None, "", "video") else 0
        self._places = _places(self.size, self._band_height, 2 if options["beside"] else 1, self._tag_height)
        self._tags: list[Array] = []
        self._viewpoint_rows = passages[0].viewpoint_rows
        self._panels = self._make_panels(progress)
        _keep_viewpoint(self._panels[0], self._viewpoint_rows)

    def aim(self, passage: Passage, progress: Progress) -> None:
        for panel, part in in_turn(self._panels, progress):
            panel.aim(passage.start, passage.stop - 1, part)

    def picture(self, passage: Passage, position: float) -> Array:
        """At a row, with its fraction, of the passage that was last aimed at."""
        width, height = self.size
        pixels = np.full((height, width, 3), BLANK, np.uint8)
        if self._band_height:
            pixels[: self._band_height] = self._band(self._caption(passage, position))
        for panel, place in zip(self._panels, self._places, strict=True):
            if (picture := panel.picture(position)) is not None:
                pixels[place] = picture
        for tag, (rows, columns) in zip(self._tags, self._places, strict=False):
            pixels[rows.start - len(tag) : rows.start, columns] = tag
        return pixels

    def _caption(self, passage: Passage, position: float) -> Caption:
        job, options = self._job, self._job.options
        row = int(position)
        since = max(passage.start, row - round(MARK_S * job.take.rate))
        lanes = passage.lanes if options["labels"] else ()
        segments, marks = labels_between(lanes, since, row, job.project.vocabulary, options["dancer"] or "")
        heading = " · ".join(filter(None, (options["title"], segments)))
        has_heading = options["title"] or any(lane.segments for lane in lanes)
        count = count_at(passage.beats, position) if self._has_counts else None
        return Caption(count, *((heading, marks) if has_heading else (marks, "")), self._remarks)

    def _draw_band(self, caption: Caption) -> Array:
        sheet = caption_sheet(caption, self.size[0], self._band_height, self._has_counts)
        self.missing_letters.update(sheet.missing_letters())
        return pixels_of(sheet)

    def _make_panels(self, progress: Progress) -> list[Panel]:
        job, options = self._job, self._job.options
        side, beside = options["side"], options["beside"]
        view = View(
            options["dancer"] or "", behind=side == "behind", turn=options["turn"], mirrored=side == "mirror"
        )
        rows, columns = self._places[0]
        size = columns.stop - columns.start, rows.stop - rows.start
        if not beside:
            return [self._panel_of(job.take, job.project, view, size, progress)]
        if beside == "video":
            screen = self._attached_video(view, size)
            # Keypoints then stand as a mannequin beside their video.
            return [self._panel_of(replace(job.take, video=None), job.project, view, size, progress), screen]
        alignment, pairing, their_project = other_performance(job, beside, portion(progress, 0, 0.6))
        our_view = replace(view, dancer=view.dancer or pairing.dancer)
        ours = self._panel_of(job.take, job.project, our_view, size, portion(progress, 0.6, 0.8))
        their_take = alignment.theirs.take
        their_view = replace(view, dancer=pairing.to_dancer)
        theirs = self._panel_of(their_take, their_project, their_view, size, portion(progress, 0.8, 1))
        names = [
            dancer_title(our_view.dancer) or job.take.name,
            dancer_title(pairing.to_dancer) or their_take.name,
        ]
        self._tags = [pixels_of(tag_sheet(name, size[0], self._tag_height)) for name in names]
        their_rows = alignment.to_positions[list(self._viewpoint_rows)]
        _keep_viewpoint(theirs, their_rows[np.isfinite(their_rows)].astype(int).tolist())
        return [ours, InStep(theirs, alignment.to_positions)]

    def _panel_of(
        self, take: Recording, project: Project, view: View, size: Size, progress: Progress
    ) -> Panel:
        options = self._job.options
        if view.behind and (take.kind == "images" or take.is_flat):
            raise MocapError(f"{take.name} was filmed from one side, so it cannot be seen from behind.")
        if take.video:
            return Screen(self._decoder(take.video), view, size, None if take.is_video_alone else take)
        if take.kind != "points":
            return Plain(take, view, size)
        corrections = project.corrections
        cleaned = clean(take, corrections, portion(progress, 0, 0.4)) if options["cleaned"] else None
        steps = None
        if options["footprints"] and take.body.dancers and not (take.is_flat or project.is_blind):
            motion = describe_motion(take, corrections, portion(progress, 0.4, 0.6))
            marks: Sequence[Mark] | None = SummarySource.of(project).footfalls
            if marks is None:
                marks = footfalls(take, corrections=corrections, progress=portion(progress, 0.6, 1)).marks
            steps = Steps(motion, contacts_of(marks, len(take)))
        return Stage(take, view, size, cleaned, steps)

    def _attached_video(self, view: View, size: Size) -> Panel:
        take = self._job.take
        if take.is_video_alone:
            raise MocapError(f"{take.name} is a video alone, which is already the clip's picture.")
        if take.video:
            return Screen(self._decoder(take.video), view, size, take)
        for link in self._job.project.media:
            if is_video(Path(link.path)) and (video := video_reader.read(Path(link.path)).video):
                return LinkedScreen(self._decoder(video), view, size, link, take.clock)
        raise MocapError(f"No video is attached to {take.name}, so none can play beside it.")

    def _decoder(self, video: Video) -> Decoder:
        return self._files.enter_context(closing(Decoder(video)))


def _keep_viewpoint(panel: Panel, rows: Sequence[int]) -> None:
    if rows and isinstance(panel, Stage):
        panel.keep_viewpoint(rows)


def _size_of(job: ExportJob) -> Size:
    """H.264 stores colour for two pixels by two, so both sides are even."""
    short = (job.options["size"] or USUAL_SIZES[job.suffix]) // 2 * 2
    long = round(short * 16 / 9 / 2) * 2
    is_upright_video = job.take.video and job.take.video.aspect < 1 and not job.options["beside"]
    shape = job.options["shape"] or ("tall" if is_upright_video else "wide")
    return {"wide": (long, short), "square": (short, short), "tall": (short, long)}[shape]


def _places(size: Size, top: int, count: int, tag: int) -> list[tuple[slice, slice]]:
    """The rows and columns of each panel, under its tag: side by side, or stacked in a tall picture."""
    width, height = size
    if height > width:
        each = (height - top + GAP) // count
        starts = [top + place * each for place in range(count)]
        return [(slice(start + tag, start + each - GAP), slice(0, width)) for start in starts]
    each = (width + GAP) // count
    starts = [place * each for place in range(count)]
    return [(slice(top + tag, height), slice(start, start + each - GAP)) for start in starts]
