"""What a batch does to one take: analyse it, and write its project, tables and storyboard."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import xxhash
from msgspec import Struct

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export_to
from mocapsum_core.features.autoencoder import TRAINING_VERSION
from mocapsum_core.keyframes.catalog import METHODS
from mocapsum_core.keyframes.summary import summarize
from mocapsum_core.learning.applying import classify
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.project.encoding import SUFFIX
from mocapsum_core.project.generations import Generations
from mocapsum_core.project.lanes import earlier_run, kept_suggestions, replaceable
from mocapsum_core.project.model import LEARNED, Lane, Project
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.study.checksums import file_digest, is_untouched, lane_checksum, with_checksum
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.experts import is_marked
from mocapsum_core.study.record import write_json
from mocapsum_core.study.scanning import OUTPUT_MARK
from mocapsum_core.takes import OpenTake, open_take
from mocapsum_core.util.cache import content_key
from mocapsum_core.util.files import make_folder, write_bytes
from mocapsum_core.util.methods import Value
from mocapsum_core.util.outputs import Force, InTheWay, Output

KEY_FRAMES, PATTERNS, STORYBOARD = ".keyframes.csv", ".patterns.csv", ".storyboard.png"


@dataclass(frozen=True)
class BatchPlan:
    out_dir: Path
    in_place: bool
    summaries: dict[str, dict[str, Value]]
    """The settings of each key-frame method, which gives a lane."""
    pattern_settings: dict[str, Value]
    model: Path | None
    model_gives_marks: bool
    model_digest: str
    force: Force = False

    def output(self, entry: Entry, ending: str) -> Path:
        return self.out_dir / (entry.name + ending)

    def project_of(self, entry: Entry) -> Path:
        return entry.project_file if self.in_place else self.output(entry, SUFFIX)


class Receipt(Struct):
    """Written after all else for a take, so a batch that is run again can pass over it."""

    fingerprint: str
    seconds: float
    key_frames: int
    patterns: dict[str, float]
    """Seconds of each."""
    files: list[str]
    """Relative to the results' folder."""
    notes: list[str]


def _fingerprint(plan: BatchPlan, entry: Entry) -> str:
    return content_key(
        [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, entry.files)],
        [file_digest(path) for path in (entry.project_file, plan.project_of(entry))],
        (entry.options, entry.tags, entry.vocabulary),
        (plan.summaries, plan.pattern_settings, plan.model_digest),
        *([TRAINING_VERSION] if _trains_an_encoder(plan) else []),
    )


def _trains_an_encoder(plan: BatchPlan) -> bool:
    in_full = (METHODS[method].settings(given) for method, given in plan.summaries.items())
    return any(settings.get("features") == "sae" and not settings["encoder"] for settings in in_full)


def _receipt_path(plan: BatchPlan, entry: Entry) -> Path:
    name = xxhash.xxh3_64_hexdigest(entry.name.encode(errors="replace"))
    return plan.out_dir / OUTPUT_MARK / f"{name}.json"


def _read_receipt(plan: BatchPlan, entry: Entry) -> Receipt:
    return msgspec.json.decode(_receipt_path(plan, entry).read_bytes(), type=Receipt)


def valid_receipt(plan: BatchPlan, entry: Entry) -> Receipt | None:
    """The take's receipt, if nothing has changed since and all its files are still there."""
    with suppress(OSError, msgspec.DecodeError):
        receipt = _read_receipt(plan, entry)
        has_its_files = all((plan.out_dir / name).exists() for name in receipt.files)
        if has_its_files and receipt.fingerprint == _fingerprint(plan, entry):
            return receipt
    return None


def batch_output(out_dir: Path, path: Path, inputs: Sequence[Path], force: Force) -> Output:
    """Its record lies with the results, so a batch resumes after a move, or on another computer."""
    return Output(path, "batch", inputs=inputs, force=force, records=out_dir / OUTPUT_MARK)


def _checked_outputs(plan: BatchPlan, entry: Entry) -> dict[str, Output]:
    """The take's tables and storyboard, by ending. Raises if other files are in the way."""
    inputs = (*entry.files, *entry.annotation_files)
    unchanged = _unchanged_since_receipt(plan, entry)
    outputs = {}
    in_the_way: list[Path] = []
    for ending in (KEY_FRAMES, PATTERNS, STORYBOARD):
        output = batch_output(plan.out_dir, plan.output(entry, ending), inputs, plan.force)
        if pages := [path for path in unchanged if path.name.startswith(output.path.stem)]:
            output.adopt(pages)
        try:
            output.check()
        except InTheWay as error:
            in_the_way += error.paths
        outputs[ending] = output
    if in_the_way:
        raise InTheWay(in_the_way)
    return outputs


def _unchanged_since_receipt(plan: BatchPlan, entry: Entry) -> list[Path]:
    """Results of 0.1.0 have no digests. There, a file no newer than its receipt is the batch's own."""
    with suppress(OSError, msgspec.DecodeError):
        written = _receipt_path(plan, entry).stat().st_mtime_ns
        paths = [plan.out_dir / name for name in _read_receipt(plan, entry).files]
        return [path for path in paths if path.exists() and path.stat().st_mtime_ns <= written]
    return []


def process_take(plan: BatchPlan, entry: Entry) -> Receipt:
    make_folder(plan.output(entry, "").parent)
    outputs = _checked_outputs(plan, entry)
    notes: list[str] = []
    take, lanes = _update_project(plan, entry, notes)

    keys = [lane for lane in lanes if lane.kind == "marks"]
    patterns = [lane for lane in lanes if lane.kind == "segments"]
    drawn = [lane for lane in keys[:1] if lane.standing()]
    written = []
    for ending, chosen in ((KEY_FRAMES, keys), (PATTERNS, patterns), (STORYBOARD, drawn)):
        if chosen:
            written += export_to(
                outputs[ending], take.recording, chosen, project=take.project, warn=notes.append
            )

    clock = take.recording.clock
    seconds: dict[str, float] = defaultdict(float)
    for segment in patterns[0].standing() if patterns else ():
        seconds[segment.label] += clock.time_at(segment.stop) - clock.time_at(segment.start)
    receipt = Receipt(
        fingerprint=_fingerprint(plan, entry),
        seconds=clock.duration,
        key_frames=len(keys[0].standing()) if keys else 0,
        patterns=dict(sorted(seconds.items())),
        files=[path.relative_to(plan.out_dir).as_posix() for path in written],
        notes=list(dict.fromkeys([*notes, *take.recording.warnings])),
    )
    write_json(_receipt_path(plan, entry), receipt)
    return receipt


def _update_project(plan: BatchPlan, entry: Entry, notes: list[str]) -> tuple[OpenTake, list[Lane]]:
    """Analyse the take into its own project, or a copy among the results. Returns the batch's lanes in it."""
    file = ProjectFile(plan.project_of(entry))
    if plan.in_place or file.path.with_suffix("") == entry.files[0]:
        take = entry.open()
        lanes = _put_in_project(take.project, _analyse(plan, take, notes))
        take.save()
        return take, lanes

    if file.read() and (file.has_recovered_work or not is_untouched(file.path.read_bytes())):
        take = open_take(file.path, *entry.files)
        notes.append("A person has edited this project: it is left as it is, and the tables follow it.")
        notes += take.notices
        return take, [lane for lane in take.project.open_lanes() if lane.batch_checksum]

    digest_before = file_digest(file.path)
    take = entry.open()
    lanes = _put_in_project(take.project, _analyse(plan, take, notes))
    if file_digest(file.path) != digest_before:
        raise MocapError("Its project was edited while the batch ran, and is left as it is.")
    # Not saved through `file`, which would make this copy the project that the take itself opens.
    write_bytes(file.path, with_checksum(take.file.version.edited_to(take.project), file.path))
    Generations(file.path).start_afresh()
    return take, lanes


def _analyse(plan: BatchPlan, take: OpenTake, notes: list[str]) -> list[Lane]:
    take.project.refuse_if_blind()
    recording, corrections = take.recording, take.project.corrections
    lanes = [
        summarize(recording, method, corrections=corrections, **settings).to_lane()  # type: ignore[arg-type]
        for method, settings in plan.summaries.items()
    ]
    if plan.model:
        found = classify(recording, plan.model, corrections=corrections)
        notes += found.warnings
        lane = found.to_lane()
        # Nobody need review what a person has marked already, but the tables still get it.
        lane.hidden = lane.method == LEARNED and is_marked(take, lane.kind)
        lanes.insert(0 if plan.model_gives_marks else len(lanes), lane)
    if not plan.model or plan.model_gives_marks:
        counts = take.project.beats
        patterns = discover(recording, counts=counts, corrections=corrections, **plan.pattern_settings)  # type: ignore[arg-type]
        notes += patterns.warnings
        lanes.append(patterns.to_lane())
    return lanes


def _put_in_project(project: Project, results: list[Lane]) -> list[Lane]:
    """Put `results` in place of the lanes of an earlier batch that no one has touched. Returns them."""
    learned = [result for result in results if result.method == LEARNED]
    superseded = [earlier_run(project, result) for result in learned]
    project.lanes = [
        lane
        for lane in project.lanes
        if not (lane in superseded or (replaceable(lane) and lane.batch_checksum == lane_checksum(lane)))
    ]
    # Where a person has edited this very result, their version stands for it.
    edited = {lane.batch_checksum: lane for lane in project.lanes}
    lanes = []
    for result in results:
        if result in learned and (kept := kept_suggestions(project, result.kind)):
            lanes.append(kept)
            continue
        result.batch_checksum = lane_checksum(result)
        if result.batch_checksum not in edited:
            result.name = project.free_lane_name(result.name)
            project.lanes.append(result)
        lanes.append(edited.get(result.batch_checksum, result))
    return lanes
