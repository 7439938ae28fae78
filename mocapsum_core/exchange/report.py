"""One HTML file with a take's timeline, storyboards, patterns, comparisons and settings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from math import ceil
from pathlib import Path

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.evaluation.comparison import compare
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.page import Block, Heading, Note, Notice, Section, Swatch, render_page
from mocapsum_core.exchange.pictures import view_of
from mocapsum_core.features.kinematics import motion_curve
from mocapsum_core.figures.colours import label_colour
from mocapsum_core.figures.storyboard import Storyboard
from mocapsum_core.figures.timeline import timeline_sheet
from mocapsum_core.project.following import is_stale, outside_count
from mocapsum_core.project.model import Lane, Mark, Segment, TakeLink, shown_row
from mocapsum_core.recording import format_time
from mocapsum_core.rhythm.contacts import is_footfall_lane, key_lanes
from mocapsum_core.util.progress import in_turn, portion
from mocapsum_core.util.table import Cell, Table

MOST_POSES = 120
"""For each lane, so that the page still opens quickly."""
MOST_PATTERNS = 100
MOST_COMPARISONS = 12


def write_report(job: ExportJob) -> list[Path]:
    _pairs(job)  # refuses a reference lane that is not there
    return job.write(lambda: _page(job), lambda: _outline(job))


def _outline(job: ExportJob) -> Table:
    """What each section will hold."""
    drawn = [f"{min(len(lane.standing()), MOST_POSES)} poses of “{lane.name}”" for lane in _drawn_lanes(job)]
    patterns = [f"“{lane.name}”" for lane in job.lanes if lane.kind == "segments"]
    compared = [f"“{second.name}” with “{first.name}”" for first, second in _pairs(job)[:MOST_COMPARISONS]]
    sections = {
        "Timeline": ["Motion", *(f"“{lane.name}”" for lane in job.lanes)],
        "Storyboard": drawn,
        "Patterns": patterns,
        "Comparison": compared,
        "Settings": ["How each lane was made, and what the take holds"],
    }
    rows = [(title, ", ".join(parts)) for title, parts in sections.items() if parts]
    return Table("The sections", ("Section", "Holds"), rows, f"Of {job.stretch}.")


def _page(job: ExportJob) -> str:
    take = job.take
    project = job.project

    def stage(start: float, stop: float) -> ExportJob:
        return replace(job, progress=portion(job.progress, start, stop))

    cleaned = clean(take, project.corrections, portion(job.progress, 0, 0.3))
    motion = motion_curve(take, cleaned, portion(job.progress, 0.3, 0.4))
    drawn = cleaned if job.options["cleaned"] else None
    dancers = len(take.body.dancers)
    wide_pictures = take.kind == "features" or dancers > 1
    columns = job.options["per_row"] or (6 if wide_pictures else 8)
    board = Storyboard(take, project, view_of(job), cleaned=drawn, columns=columns, bare=True)
    timeline = timeline_sheet(take.clock, job.lanes, project.vocabulary, motion, project.beats, rows=job.rows)
    sections = [
        Section("Timeline", [timeline, *_notices(job)]),
        Section("Storyboard", list(_storyboards(stage(0.4, 0.5), board))),
        Section("Patterns", list(_patterns(stage(0.5, 0.55), board))),
        Section("Comparison", list(_comparisons(stage(0.55, 0.95)))),
        Section("Settings", [_lanes_table(job.lanes), _take_table(job)]),
    ]
    about = [format_time(take.clock.duration), f"{len(take):,} frames at {take.rate:g} Hz"]
    if dancers > 1:
        about.append(f"{dancers} dancers")
    if job.limit:
        about.append(f"only {job.stretch}")
    return render_page(job.options["title"] or take.name, sections, " · ".join(about))


def _notices(job: ExportJob) -> Iterator[Block]:
    link = TakeLink(content_hash=job.take.content_hash)
    for lane in job.lanes:
        if is_stale(lane, link):
            yield Notice(f"“{lane.name}” was computed from motion that has since changed.")
        if count := outside_count(lane, len(job.take)):
            yield Notice(f"{count} of the {lane.kind} in “{lane.name}” lie outside the take.")


def _drawn_lanes(job: ExportJob) -> Sequence[Lane]:
    return key_lanes([lane for lane in job.lanes if lane.kind == "marks" and lane.standing()])


def _storyboards(job: ExportJob, board: Storyboard) -> Iterator[Block]:
    lanes = _drawn_lanes(job)
    if lanes and board.legend:
        yield Note(board.legend)
    for lane in job.each(lanes, "Drawing poses"):
        marks = lane.standing()
        yield Heading(lane.name)
        if len(marks) > MOST_POSES:
            yield Note(
                f"The first {MOST_POSES} of {len(marks):,}. A storyboard exported as PDF holds them all."
            )
        yield from board.strips(marks[:MOST_POSES])


def _patterns(job: ExportJob, board: Storyboard) -> Iterator[Block]:
    clock = job.take.clock
    for lane in job.each([lane for lane in job.lanes if lane.kind == "segments"], "Drawing patterns"):
        by_label: dict[str, list[Segment]] = defaultdict(list)
        for segment in lane.standing():
            by_label[segment.label].append(segment)
        shown = list(by_label.items())[:MOST_PATTERNS]
        rows: list[Sequence[Cell]] = []
        typical = []
        for label, segments in shown:
            lengths = np.array([segment.stop - segment.start for segment in segments])
            repeats = np.array([segment.repeats or 1 for segment in segments])
            each_once = lengths / repeats
            middling = np.argsort(each_once, kind="stable")[len(segments) // 2]
            start = segments[middling].start
            typical.append(segments[middling].resized(start, start + ceil(each_once[middling])))
            name = Swatch(label or "(no label)", label_colour(label, job.project.vocabulary))
            seconds = (clock.time_at(float(value)) for value in (np.median(each_once), lengths.sum()))
            share = round(100 * int(lengths.sum()) / len(range(*job.rows)))
            first_at = format_time(clock.time_at(segments[0].start))
            rows.append((name, int(repeats.sum()), *seconds, share, first_at))
        columns = ("Pattern", "Occurrences", "Median length (s)", "In all (s)", "Share (%)", "First at")
        drawn = typical[: MOST_POSES // board.columns]
        which = "each" if len(drawn) == len(shown) else f"each of the first {len(drawn)}"
        note = f"Below, a typical occurrence of {which}."
        if len(shown) < len(by_label):
            note = f"The first {len(shown)} of {len(by_label):,} labels. {note}"
        yield Table(lane.name, columns, rows, note)
        for segment in drawn:
            yield from board.strips(_moments(lane, segment, board.columns))


def _moments(lane: Lane, segment: Segment, count: int) -> list[Mark]:
    """A pose for each of an occurrence's first sub-states, or else evenly spaced ones."""
    within = (each for each in lane.substates if segment.start <= each.start < segment.stop)
    if steps := list(islice(within, count)):
        return [Mark(shown_row(step), label=step.label) for step in steps]
    rows = segment.start + (np.arange(count) + 0.5) * (segment.stop - segment.start) / count
    return [Mark(row, label=segment.label) for row in np.unique(rows.astype(int)).tolist()]


def _pairs(job: ExportJob) -> list[tuple[Lane, Lane]]:
    """(reference, candidate): lanes of one kind, with a person's lane as the reference where there is one."""
    lanes = sorted((lane for lane in job.lanes if lane.standing()), key=lambda lane: lane.role != "expert")
    if name := job.options["reference"]:
        reference = structs.replace(job.project, lanes=list(job.lanes), blind_for="").lane_named(name)
        return [(reference, lane) for lane in lanes if lane is not reference and lane.kind == reference.kind]
    judged = {_subject(lane) for lane in lanes if lane.role == "expert"}
    return [
        (first, second)
        for first, second in combinations(lanes, 2)
        if _subject(first) == _subject(second) and (first.role == "expert" or _subject(first) not in judged)
    ]


def _subject(lane: Lane) -> str:
    return "footfalls" if is_footfall_lane(lane) else lane.kind


def _comparisons(job: ExportJob) -> Iterator[Block]:
    pairs = _pairs(job)
    if len(pairs) > MOST_COMPARISONS:
        yield Note(f"The first {MOST_COMPARISONS} of {len(pairs)} pairs of lanes.")
        del pairs[MOST_COMPARISONS:]
    for pair, progress in in_turn(pairs, job.progress):
        comparison = compare(job.take, *pair, corrections=job.limited_project.corrections, progress=progress)
        yield comparison.table()
        yield from map(Notice, comparison.warnings)
        if comparison.confusion:
            yield comparison.confusion


def _lanes_table(lanes: Sequence[Lane]) -> Table:
    rows = []
    for lane in lanes:
        maker = lane.author
        settings = ""
        if made := lane.provenance:
            maker = f"{made.method} (mocapsum {made.version})" if made.version else made.method
            if lane.edited:
                maker += ", then edited"
            given = {name: value for name, value in made.parameters.items() if value not in (None, "")}
            settings = ", ".join(f"{name} = {value}" for name, value in given.items())
        rows.append((lane.name, f"{len(lane.standing()):,} {lane.kind}", maker, settings))
    return Table("Lanes", ("Lane", "Holds", "Made by", "Settings"), rows)


def _take_table(job: ExportJob) -> Table:
    take = job.take
    clock = take.clock
    corrections = job.project.corrections
    points = f"{take.positions.shape[1]}, in {take.units_text}, {take.up_axis} up"
    given = {
        name: value
        for name, value in structs.asdict(job.project.options).items()
        if isinstance(value, str | float)
    }
    facts = {
        "Files": take.name,
        "Frames": f"{clock.first_frame} to {clock.frame_at(clock.length - 1)}, at {take.rate:g} Hz",
        "Dancers": ", ".join(dancer.name for dancer in take.body.dancers),
        "Points": points if take.kind == "points" else "",
        "Given on opening": ", ".join(f"{name} = {Path(str(value)).name}" for name, value in given.items()),
        "Corrected by hand": ", ".join(name for name, value in structs.asdict(corrections).items() if value),
        "Warnings": " ".join(take.warnings),
        "Content hash": take.content_hash,
    }
    rows = [*facts.items(), *job.project.tags.items()]
    return Table("Take", ("Property", "Value"), [row for row in rows if row[1]])
