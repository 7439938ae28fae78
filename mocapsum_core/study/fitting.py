"""One model for many takes: of patterns that mean the same in each, or of the annotators' marking."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.errors import MocapError
from mocapsum_core.learning.learner import learn
from mocapsum_core.learning.model import MarkingModel
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.project.model import Kind
from mocapsum_core.project.own_video import is_video
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.study.entry import Entry
from mocapsum_core.study.folder import Study
from mocapsum_core.study.learning import read_lessons, what_they_taught
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.together import open_together
from mocapsum_core.takes import StrPath
from mocapsum_core.util.files import make_folder
from mocapsum_core.util.outputs import Force, Output
from mocapsum_core.util.progress import Progress, portion, silent

# Patterns and the auto-encoder load hmmlearn and scikit-learn, which learning a marking need not wait for.
if TYPE_CHECKING:
    from mocapsum_core.patterns.model import PatternModel

Fitted = list[tuple[Recording, Corrections]]


def encoder_path(model: Path) -> Path:
    """Where the auto-encoder that was fitted with a model lies."""
    return model.with_name(f"{model.stem}.encoder.npz")


def fit_model(
    study: Study,
    path: StrPath,
    takes: Iterable[str] = (),
    *,
    labelled: bool = False,
    annotator: str | None = None,
    kind: Kind | None = None,
    encoder: bool | None = None,
    patterns: int | None = None,
    level: str | None = None,
    seed: int = 0,
    force: Force = False,
    progress: Progress = silent,
) -> Outcome:
    """Fit one model on many takes, for `classify` and `run_batch` to apply.

    Parameters
    ----------
    path
        The model's `.npz` file. The auto-encoder goes beside it, as `NAME.encoder.npz`.
    takes
        Names, wildcards or `tag=value`; all the takes without any.
    labelled
        Learn the annotators' marks or segments, in place of finding patterns. The outcome's `tables` then say
        how the model did on takes that it left out.
    annotator, kind
        With `labelled`, as for `learn_marking`.
    encoder
        Whether to train one auto-encoder too; by default only without `labelled`.
    patterns, level, seed
        As for `discover`.
    force
        Replace files other than those of an earlier, untouched fit to this study.

    Returns
    -------
    Outcome
        What each take contributed. Its `path` is the model's, for `classify` or `load_model`.
    """
    path = Path(path).absolute()
    METHODS["auto"].settings({"patterns": patterns, "level": level, "seed": seed})
    if labelled and (patterns or level):
        raise MocapError(
            "A labelled fit has the annotators' labels, so neither patterns nor a level can be set."
        )
    if not labelled and (annotator or kind):
        raise MocapError("An annotator or a kind of lane can be chosen only for a labelled fit.")
    if path.suffix.lower() != ".npz":
        raise MocapError(f"Cannot write {path.name}: a model's name must end in .npz.")
    output = Output(path, "study fit", [study.folder], study.input_files, force)
    # Even without `encoder`, for one that is left there would be applied with this model.
    output.check([path, encoder_path(path)])
    if encoder is None:
        encoder = not labelled

    entries = study.select(takes)
    fitting = portion(progress, 0, 0.7 if encoder else 1)
    model: MarkingModel | PatternModel
    if labelled:
        model, fitted, outcome = _fit_marking(study, entries, kind, annotator, seed, fitting)
    else:
        model, fitted, outcome = _fit_patterns(study, entries, patterns, level, seed, fitting)
    shared = None
    if encoder:
        from mocapsum_core.features.embedding import fit_encoder

        shared = fit_encoder(fitted, seed=seed, progress=portion(progress, 0.7, 1))
    make_folder(path.parent)
    with output.writing([path, encoder_path(path)] if shared else [path]) as scratch_for:
        model.write(scratch_for(path))
        if shared:
            shared.write(scratch_for(encoder_path(path)))
    if not shared:
        encoder_path(path).unlink(missing_ok=True)
    outcome.path = path
    return outcome


def _fit_marking(
    study: Study,
    entries: Sequence[Entry],
    kind: Kind | None,
    annotator: str | None,
    seed: int,
    progress: Progress,
) -> tuple[MarkingModel, Fitted, Outcome]:
    lessons, vocabulary, outcome = read_lessons(study, entries, kind, annotator, portion(progress, 0, 0.05))
    model = learn(lessons, vocabulary=vocabulary, seed=seed, progress=portion(progress, 0.05, 1))
    learned = [lesson for lesson in lessons if lesson.name not in model.left_out]
    outcome.results = what_they_taught(lessons, model)
    outcome.problems |= model.left_out
    scores, reliability = model.quality.tables()
    outcome.tables = [replace(scores, note=f"{scores.note}\n{model.quality.method}"), reliability]
    outcome.warnings = list(model.warnings)
    return model, [(lesson.take, lesson.corrections) for lesson in learned], outcome


def _fit_patterns(
    study: Study,
    entries: Sequence[Entry],
    patterns: int | None,
    level: str | None,
    seed: int,
    progress: Progress,
) -> tuple["PatternModel", Fitted, Outcome]:
    from mocapsum_core.patterns.discovery import discover

    # One model cannot be of both pictures and points, and many a study keeps videos beside its takes.
    motion = [entry for entry in entries if not all(map(is_video, entry.files))] or entries
    opened, outcome = open_together(study, motion, portion(progress, 0, 0.3))
    if videos := len(entries) - len(motion):
        outcome.warnings.append(f"Videos without keypoints are left out ({videos}): fit them by themselves.")
    recordings = [take.recording for take in opened.values()]
    corrections = [take.project.corrections for take in opened.values()]
    found = discover(
        recordings,
        corrections=corrections,
        progress=portion(progress, 0.3, 1),
        patterns=patterns,
        level=level or "actions",
        seed=seed,
    )
    for name, own in zip(opened, found.per_take, strict=True):
        seen = ", ".join(sorted({segment.label for segment in own.segments}))
        outcome.results[name] = " ".join([f"Patterns {seen}.", *own.warnings])
    return found.model, list(zip(recordings, corrections, strict=True)), outcome
