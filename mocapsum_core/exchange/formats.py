"""Every export format, declared once. The command's options and the window's form come from this."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal

from mocapsum_core.exchange import options
from mocapsum_core.exchange.audacity import write_labels
from mocapsum_core.exchange.elan.writer import write_elan
from mocapsum_core.exchange.film import options as film
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.motion.poses_and_clips import write_clips, write_key_poses
from mocapsum_core.exchange.motion.take_with_events import write_take_with_events
from mocapsum_core.exchange.tables.csv_file import write_csv
from mocapsum_core.exchange.tables.frame_labels import write_frame_labels
from mocapsum_core.exchange.tables.json_file import write_json
from mocapsum_core.exchange.tables.xlsx_file import write_xlsx
from mocapsum_core.recording import Recording
from mocapsum_core.util.methods import Method


def _write_poses(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.pictures import write_poses

    return write_poses(job)


def _write_storyboard(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.pictures import write_storyboard

    return write_storyboard(job)


def _write_summary(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.summary_pictures import write_summary

    return write_summary(job)


def _write_film(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.film.writer import write_film

    return write_film(job)


def _write_animation(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.gltf.writer import write_animation

    return write_animation(job)


def _write_handout(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.summary_pictures import write_handout

    return write_handout(job)


def _write_report(job: ExportJob) -> list[Path]:
    from mocapsum_core.exchange.report import write_report

    return write_report(job)


class Purpose(Enum):
    """What a format is for. The window and the command's help list the formats under these, in this order."""

    TEACH = "To print and teach from"
    WATCH = "To watch and share"
    COUNT = "To sort and count"
    ANNOTATE = "To go on marking elsewhere"
    ANIMATE = "To use in 3D and motion software"


@dataclass(frozen=True, kw_only=True)
class Format(Method):
    suffixes: tuple[str, ...]
    """A suffix alone picks the first format that lists it."""
    writer: Callable[[ExportJob], list[Path]]
    """It imports any heavy library only when it is called."""
    purpose: Purpose
    holds: Literal["annotations", "motion", "pictures"] = "annotations"
    """Which decides what its files may replace: see `exporting`."""
    needs_lanes: bool = True
    """False if it can be written from the take alone."""
    names_its_files: bool = False
    """Whether the name given may be only the start of its files' names."""

    def unavailable(self, take: Recording, suffix: str) -> str:
        """Why a take cannot be written with one of the suffixes; empty if it can."""
        if ".c3d" in self.suffixes and take.is_video_alone:
            return f"{take.name} is a video without keypoints, so it has no motion to write."
        if suffix == ".bvh" and not take.rigs:
            return f"BVH holds joint rotations, and {take.name} has none."
        if suffix == ".glb" and take.kind != "points":
            return f"An animation needs joints or markers, and {take.name} has {take.kind}."
        if self.name == "key-poses" and suffix in (".csv", ".tsv") and take.kind == "images":
            return f"A table of poses holds points or features, and {take.name} has images."
        if suffix in (".c3d", ".trc") and take.kind != "points":
            return f"{suffix[1:].upper()} holds 3D points, and {take.name} has {take.kind}."
        return ""


_MOTION_SUFFIXES = (".c3d", ".trc", ".npz", ".bvh")
_PICTURE_SUFFIXES = (".pdf", ".png", ".svg")

FORMATS: dict[str, Format] = {
    each.name: each
    for each in (
        Format(
            "csv",
            "Table",
            "A row for each mark or segment.",
            suffixes=(".csv", ".tsv"),
            writer=write_csv,
            purpose=Purpose.COUNT,
        ),
        Format(
            "xlsx",
            "Spreadsheet",
            "A row for each mark or segment, for Excel and LibreOffice.",
            (options.PICTURES,),
            suffixes=(".xlsx",),
            writer=write_xlsx,
            purpose=Purpose.COUNT,
        ),
        Format(
            "json",
            "JSON",
            "The lanes, with how each was made.",
            suffixes=(".json",),
            writer=write_json,
            purpose=Purpose.COUNT,
        ),
        Format(
            "elan",
            "ELAN",
            "A tier for each lane, lined up with the attached video or sound.",
            (options.MEDIA,),
            suffixes=(".eaf",),
            writer=write_elan,
            purpose=Purpose.ANNOTATE,
        ),
        Format(
            "audacity",
            "Audacity labels",
            "One label track, lined up with the attached sound.",
            suffixes=(".txt",),
            writer=write_labels,
            purpose=Purpose.ANNOTATE,
        ),
        Format(
            "animation",
            "Animation",
            "glTF for Blender, which plays from one marked pose to the next at the speed of the dance.",
            (options.EVERY_FRAME, options.CLEANED),
            suffixes=(".glb",),
            writer=_write_animation,
            purpose=Purpose.ANIMATE,
            holds="motion",
            needs_lanes=False,
        ),
        Format(
            "key-poses",
            "Key poses",
            "Only the marked frames of the motion. BVH also has those between, so that it plays in time.",
            (options.CLEANED, options.PACKED),
            suffixes=(*_MOTION_SUFFIXES, ".csv", ".tsv"),
            writer=write_key_poses,
            purpose=Purpose.ANIMATE,
            holds="motion",
        ),
        Format(
            "events",
            "Take with events",
            "A whole copy of a C3D file, or any other take's points, with the marks as events.",
            (options.CLEANED, options.REPLACE_EVENTS),
            suffixes=(".c3d",),
            writer=write_take_with_events,
            purpose=Purpose.ANIMATE,
            holds="motion",
        ),
        Format(
            "clips",
            "Motion of each segment",
            "A file for each segment, named after its label.",
            (options.CLEANED,),
            suffixes=_MOTION_SUFFIXES,
            writer=write_clips,
            purpose=Purpose.ANIMATE,
            names_its_files=True,
            holds="motion",
        ),
        Format(
            "frames",
            "Label for every frame",
            "A row for each frame, for training models.",
            (options.SPREAD,),
            suffixes=(".csv", ".tsv", ".npz"),
            writer=write_frame_labels,
            purpose=Purpose.COUNT,
            holds="motion",
        ),
        Format(
            "storyboard",
            "Storyboard",
            "Pages of poses with labels, times and notes.",
            (*options.LOOK, *options.LAYOUT, options.BARE, options.DPI),
            suffixes=_PICTURE_SUFFIXES,
            writer=_write_storyboard,
            purpose=Purpose.TEACH,
            holds="pictures",
        ),
        Format(
            "summary",
            "Summary",
            "Each figure once, as key poses with count, supporting foot and turn. "
            "The figures are those of a lane of segments, or else the patterns.",
            (*options.SEEN_FROM, options.DRAWN_CLEANED, options.TITLE, options.DPI),
            suffixes=_PICTURE_SUFFIXES,
            writer=_write_summary,
            purpose=Purpose.TEACH,
            needs_lanes=False,
            holds="pictures",
        ),
        Format(
            "handout",
            "Handout",
            "A page to dance from: each figure count by count, with supporting foot, turns and a floor plan.",
            (options.DANCER, *options.SEEN_FROM, options.DRAWN_CLEANED, options.TITLE, options.DPI),
            suffixes=_PICTURE_SUFFIXES,
            writer=_write_handout,
            purpose=Purpose.TEACH,
            needs_lanes=False,
            holds="pictures",
        ),
        Format(
            "poses",
            "Single poses",
            "A picture for each pose, on a clear ground.",
            (*options.LOOK, options.DPI),
            suffixes=(".png", ".svg", ".pdf"),
            writer=_write_poses,
            purpose=Purpose.TEACH,
            names_its_files=True,
            holds="pictures",
        ),
        Format(
            "film",
            "Clip for a phone",
            "The dance playing, with counts, labels, footprints and music. A GIF is silent.",
            (
                *film.SUBJECT,
                *film.PLAYING,
                *options.SEEN_FROM,
                options.DANCER,
                *film.CONTENTS,
                options.TITLE,
                options.DRAWN_CLEANED,
            ),
            suffixes=(".mp4", ".gif"),
            writer=_write_film,
            purpose=Purpose.WATCH,
            needs_lanes=False,
            holds="pictures",
        ),
        Format(
            "report",
            "Report",
            "One web page with the timeline, storyboard, patterns, comparison and settings.",
            (*options.LOOK, *options.LAYOUT, options.REFERENCE),
            suffixes=(".html", ".htm"),
            writer=_write_report,
            purpose=Purpose.WATCH,
            holds="pictures",
        ),
    )
}


def formats_by_purpose() -> dict[Purpose, list[Format]]:
    return {purpose: [each for each in FORMATS.values() if each.purpose is purpose] for purpose in Purpose}
