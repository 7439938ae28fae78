"""One pattern model and one auto-encoder for many takes, so that a pattern means the same in each."""

from collections.abc import Iterable
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.features.embedding import fit_encoder
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.patterns.discovery import discover
from mocapsum_core.project.model import Segment
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.experts import expert_lanes
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome, for_each
from mocapsum_core.takes import OpenTake, StrPath
from mocapsum_core.util.files import make_folder
from mocapsum_core.util.outputs import Force, Output
from mocapsum_core.util.progress import Progress, portion, silent

MOST_BYTES = 2_000_000_000
"""Of motion, since the takes are fitted together: about five hours of two dancers."""


def encoder_path(model: Path) -> Path:
    """Where the auto-encoder that was fitted with a model lies."""
    return model.with_name(f"{model.stem}.encoder.npz")


def fit_model(
    study: Study,
    path: StrPath,
    takes: Iterable[str] = (),
    *,
    labelled: bool = False,
    encoder: bool = True,
    patterns: int | None = None,
    level: str | None = None,
    seed: int = 0,
    force: Force = False,
    progress: Progress = silent,
) -> Outcome:
    """Fit one pattern model, and one auto-encoder, on many takes, for `run_batch` to apply.

    Parameters
    ----------
    path
        The model's `.npz` file. The auto-encoder goes beside it, as `NAME.encoder.npz`.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    labelled
        Learn the labels of the annotators' segments as the patterns, from the takes that have any.
    encoder
        Whether to train the auto-encoder.
    patterns, level, seed
        As for `discover`.
    force
        Replace files other than those of an earlier, untouched fit to this study.
    """
    path = Path(path).absolute()
    METHODS["auto"].settings({"patterns": patterns, "level": level, "seed": seed})
    if path.suffix.lower() != ".npz":
        raise MocapError(f"Cannot write {path.name}: a model's name must end in .npz.")
    output = Output(path, "study fit", [study.folder], study.input_files, force)
    # Even without `encoder`, for one that is left there would be applied with this model.
    output.check([path, encoder_path(path)])
    opened: list[OpenTake] = []
    labels: list[list[Segment]] = []

    def read(entry: Entry, share: Progress) -> str:
        if sum(take.recording.positions.nbytes for take in opened) > MOST_BYTES:
            raise MocapError("It is left out: the takes before it are all that one fit can hold.")
        take = study.open(entry, share)
        take.project.refuse_if_blind()
        lanes = expert_lanes(take, "segments") if labelled else []
        labels.append(next((lane.segments for lane in lanes if lane.segments), []))
        opened.append(take)
        return ""

    outcome = for_each("One model", study.select(takes), read, portion(progress, 0, 0.2))
    if not opened:
        raise MocapError(f"No take could be used. {next(iter(outcome.problems.values()))}")
    if labelled and not any(labels):
        raise MocapError("None of these takes has annotated segments to learn.")
    recordings = [take.recording for take in opened]
    corrections = [take.project.corrections for take in opened]
    found = discover(
        recordings,
        labels=labels if labelled else None,
        corrections=corrections,
        progress=portion(progress, 0.2, 0.7 if encoder else 1),
        patterns=patterns,
        level=level or "actions",
        seed=seed,
    )
    pairs = zip(recordings, corrections, strict=True)
    shared = fit_encoder(pairs, seed=seed, progress=portion(progress, 0.7, 1)) if encoder else None
    make_folder(path.parent)
    with output.writing([path, encoder_path(path)] if shared else [path]) as scratch_for:
        found.model.write(scratch_for(path))
        if shared:
            shared.write(scratch_for(encoder_path(path)))
    if not shared:
        encoder_path(path).unlink(missing_ok=True)
    for name, own in zip(outcome.results, found.per_take, strict=True):
        seen = ", ".join(sorted({segment.label for segment in own.segments}))
        outcome.results[name] = " ".join([f"Patterns {seen}.", *own.warnings])
    outcome.path = path
    return outcome
