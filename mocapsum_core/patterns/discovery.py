"""Finding the patterns of takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.errors import MocapError
from mocapsum_core.features.motion import Motion
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.patterns.counts import Counts, counts_of
from mocapsum_core.patterns.examples import Examples, choose_examples
from mocapsum_core.patterns.fit import Fit, ObservedTake, letters, observed_take
from mocapsum_core.patterns.hhmm.initialisation import FREE
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.patterns.labels import Labels, are_steps, label_rows, label_samples, labels_by_take
from mocapsum_core.patterns.layout import ChannelLayout, common_layout
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.paper.isomap import IsomapEncoder, fit_isomap
from mocapsum_core.patterns.recognition import excess_over_examples, without_unknown
from mocapsum_core.patterns.recurrence.descriptor import Descriptor, fit_descriptor
from mocapsum_core.patterns.recurrence.figures import propose_figures
from mocapsum_core.patterns.recurrence.take import DancedTake, danced_take
from mocapsum_core.patterns.regrouping import Labelling
from mocapsum_core.patterns.result import Patterns
from mocapsum_core.patterns.settings import DiscoverySettings
from mocapsum_core.patterns.signals import dancing_parts, read_motion
from mocapsum_core.patterns.training import train_on_figures, train_on_labels, train_on_mixture
from mocapsum_core.project.model import Provenance
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, in_turn, portion, portions, silent
from mocapsum_core.util.threads import together

SHORT_SAMPLES = 30_000


def discover(
    take: Recording | Sequence[Recording],
    method: str = "auto",
    *,
    patterns: int | None = None,
    level: str = "actions",
    variant: str = "hierarchical",
    seed: int = 0,
    labels: Labels | None = None,
    counts: Beats | None = None,
    corrections: Corrections | Sequence[Corrections] = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Patterns:
    """Divide a take into recurring patterns, and learn a hierarchical hidden Markov model of them.

    Parameters
    ----------
    take : Recording or sequence of Recording
        Points, features or silhouettes. Several takes get one model, so that a pattern means the same
        in each.
    method : {"auto", "isomap"}
        How the model's structure is found: from what recurs, or as in the reference.
    patterns : int, optional
        How many patterns, from 1 to 60. Without it the method chooses.
    level : {"actions", "steps"}
        The actions or figures of a take, or the steps within them.
    variant : {"hierarchical", "random-start", "flat"}
        The model itself, or a rival from Table 2 of the reference.
    seed : int
        Seeds every random choice.
    labels : sequence of Segment, or one such sequence for each take, optional
        Their labels become the patterns, and the rows that they leave out are filled in where they are
        like one of them.
    counts : Beats, optional
        The first take's counts, on which its figures then begin. By default the motion's pulse is used.
    corrections : Corrections, or one for each take
        The range to analyse, and the user's corrections to the cleaning.
    progress : callable
        Called with the share done (0 to 1) and the stage. It may raise `Cancelled`.

    Returns
    -------
    Patterns
        Of the first take; its `per_take` holds those of every take.

    Raises
    ------
    MocapError
        If a setting is invalid, or the takes do not fit it or one another.

    References
    ----------
    Samko, Marshall and Rosin, "Automatic construction of hierarchical hidden Markov model structure for
    discovering semantic patterns in motion data", VISAPP 2010.
    """
    asked = {"patterns": patterns, "level": level, "variant": variant, "seed": seed}
    checked: dict[str, Any] = find_method(METHODS, method).settings(asked)
    takes = [take] if isinstance(take, Recording) else list(take)
    motions = _motions(takes, corrections, portion(progress, 0, 0.2))
    progress(0.2, "Finding where the dancing begins")
    by_take = [()] * len(takes) if labels is None else labels_by_take(labels, len(takes))
    samplings, parts = zip(*map(dancing_parts, motions, by_take), strict=True)
    progress(0.2, "Describing the motion")
    layout, values = common_layout(takes, parts)
    names: tuple[str, ...] = ()
    given = known = None
    if labels is not None:
        names, given = label_rows(by_take, samplings)
        known = label_samples(given, samplings)
        if patterns not in (None, len(names)):
            raise MocapError(f"The labels name {len(names)} patterns, so there cannot be {patterns}.")
        if are_steps(known):
            checked["level"] = "steps"
    settings = DiscoverySettings(method, **checked)
    warnings = []
    is_still = known is None and patterns is None and layout.is_motionless
    if is_still:
        warnings.append("Nothing moves, so there is one pattern.")
        known = [np.zeros(len(each), np.intp) for each in values]

    # On small tables, the threads of NumPy, SciPy and scikit-learn only wait for one another.
    with threadpool_limits(1 if sum(map(len, values)) <= SHORT_SAMPLES else None):
        stage = portion(progress, 0.2, 0.92)
        if method == "isomap":
            learned = _by_isomap(layout, values, known, settings, stage)
        elif known is not None and (is_still or settings.level == "steps"):
            learned = _labelled_steps(layout, values, known, settings, stage)
        else:
            find_counts = partial(_counts_of_each, motions, samplings, counts)
            learned = _figures(layout, samplings, values, find_counts, known, settings, stage)
        encoder, samples, hhmm, labelling, take_counts = learned
        taught = [own != FREE for own in known or labelling.paths]
        stage = portion(progress, 0.92, 0.95)
        examples = choose_examples(layout, values, labelling.paths, taught, hhmm.owner, stage)

    provenance = Provenance(method, {**checked, "labelled": labels is not None})
    names = names or letters(hhmm.owner.max() + 1)
    model = PatternModel(names, layout, encoder, hhmm, settings.switch_cost, provenance, examples)
    observed = [observed_take(*each, warnings) for each in zip(samplings, values, samples, strict=True)]
    if given is not None:
        observed = [replace(one, given=rows) for one, rows in zip(observed, given, strict=True)]
        stages = portions(portion(progress, 0.95, 1), len(takes))
        observed = list(map(partial(_filled_in, model, examples), observed, values, labelling.paths, stages))
    if take_counts and settings.level == "actions":
        observed = [replace(one, counts=own) for one, own in zip(observed, take_counts, strict=True)]
    fit = _as_asked(Fit(model, tuple(observed), labelling), settings)
    progress(1, "Done")
    return Patterns(fit, fit)


def _motions(
    takes: Sequence[Recording], corrections: Corrections | Sequence[Corrections], progress: Progress
) -> list[Motion]:
    if isinstance(corrections, Corrections):
        corrections = [corrections] * len(takes)
    if not takes or len(corrections) != len(takes):
        raise MocapError("Give at least one take, and either one set of corrections or one for each take.")
    return list(map(read_motion, takes, corrections, portions(progress, len(takes))))


def _counts_of_each(
    motions: Sequence[Motion], samplings: Sequence[Sampling], of_first: Beats | None, progress: Progress
) -> list[Counts | None]:
    given = [of_first, *[None] * (len(motions) - 1)]
    return list(map(counts_of, motions, samplings, given, portions(progress, len(motions))))


class _Learned(NamedTuple):
    encoder: Descriptor | IsomapEncoder
    samples: Sequence[Array]
    """What each take's sub-states emit."""
    hhmm: HHMMParameters
    labelling: Labelling
    counts: Sequence[Counts | None] = ()
    """Of each take, where the figures keep to them."""


def _by_isomap(
    layout: ChannelLayout,
    values: Sequence[Array],
    known: Sequence[Array] | None,
    settings: DiscoverySettings,
    progress: Progress,
) -> _Learned:
    isomap = fit_isomap(np.concatenate(values), layout.weights, portion(progress, 0, 0.1))
    samples = [isomap.encode(own, stage) for own, stage in in_turn(values, portion(progress, 0.1, 0.2))]
    training = portion(progress, 0.2, 1)
    if known is None:
        return _Learned(isomap, samples, *train_on_mixture(samples, settings, training))
    return _Learned(isomap, samples, *train_on_labels(samples, known, settings, training))


def _labelled_steps(
    layout: ChannelLayout,
    values: Sequence[Array],
    known: Sequence[Array],
    settings: DiscoverySettings,
    progress: Progress,
) -> _Learned:
    descriptor = fit_descriptor(layout, values, "steps", portion(progress, 0, 0.1))
    samples = [descriptor.encode(own, stage) for own, stage in in_turn(values, portion(progress, 0.1, 0.2))]
    hhmm, labelling = train_on_labels(samples, known, settings, portion(progress, 0.2, 1))
    return _Learned(descriptor, samples, hhmm, labelling)


def _figures(
    layout: ChannelLayout,
    samplings: Sequence[Sampling],
    values: Sequence[Array],
    find_counts: Callable[[Progress], list[Counts | None]],
    known: Sequence[Array] | None,
    settings: DiscoverySettings,
    progress: Progress,
) -> _Learned:
    describe = partial(_described, layout, samplings, values)
    if known is not None:
        descriptor, takes = describe(portion(progress, 0, 0.2))
        samples = [take.views[0] for take in takes]
        trained = train_on_labels(samples, known, settings, portion(progress, 0.2, 1), takes)
        return _Learned(descriptor, samples, *trained)
    (descriptor, takes), counts = together(describe, find_counts, portion(progress, 0, 0.3))
    takes = [replace(take, counts=own) for take, own in zip(takes, counts, strict=True)]
    proposed = propose_figures(takes, descriptor, portion(progress, 0.3, 0.6))
    trained = train_on_figures(takes, proposed, settings, portion(progress, 0.6, 1))
    return _Learned(descriptor, [take.views[0] for take in takes], *trained, counts)


def _described(
    layout: ChannelLayout, samplings: Sequence[Sampling], values: Sequence[Array], progress: Progress
) -> tuple[Descriptor, list[DancedTake]]:
    descriptor = fit_descriptor(layout, values, "actions", portion(progress, 0, 0.25))
    stages = portions(portion(progress, 0.25, 1), len(values))
    return descriptor, list(map(partial(danced_take, layout, descriptor), samplings, values, stages))


def _filled_in(
    model: PatternModel,
    examples: Examples,
    take: ObservedTake,
    values: Array,
    path: Array,
    progress: Progress,
) -> ObservedTake:
    """What the user left without a label stays so, unless it is like something that they did label."""
    assert take.given is not None
    unlabelled = take.sampling.at_samples(take.given) == FREE
    if not unlabelled.any():
        return take
    unlikeness = examples.unlikeness(model.layout, values, model.hhmm.owner, progress)
    excess = excess_over_examples(model, examples, path, unlikeness, unlabelled)
    return without_unknown(take, model.hhmm.owner[path], excess)


def _as_asked(fit: Fit, settings: DiscoverySettings) -> Fit:
    """Discovered figures at the level and the count that were asked for, which Viterbi need not have kept."""
    if fit.labelling.leaves_are != "stretches":
        return fit
    if settings.level == "steps":
        fit = fit.by_steps()
    count = settings.pattern_count(len(fit.model.labels), fit.labelling.tree.leaf_count)
    return fit if count == len(fit.model.labels) else fit.regrouped(count)
