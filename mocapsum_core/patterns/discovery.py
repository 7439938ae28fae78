"""Finding the patterns of takes, and labelling a new take with a model."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import Sampling, sampling_of
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.patterns.clustering import ClusterTree
from mocapsum_core.patterns.fit import Fit, ObservedTake, letters
from mocapsum_core.patterns.labels import Labels, are_steps, label_rows, label_samples
from mocapsum_core.patterns.layout import ChannelLayout, common_layout
from mocapsum_core.patterns.model import PatternModel, load_model
from mocapsum_core.patterns.paper.isomap import IsomapEncoder, fit_isomap
from mocapsum_core.patterns.recurrence.actions import find_actions
from mocapsum_core.patterns.recurrence.descriptor import Descriptor, fit_descriptor
from mocapsum_core.patterns.recurrence.steps import find_steps
from mocapsum_core.patterns.result import Patterns
from mocapsum_core.patterns.signals import read_parts
from mocapsum_core.patterns.training import (
    DiscoverySettings,
    Labelling,
    train_on_labels,
    train_on_mixture,
    train_on_tree,
)
from mocapsum_core.project.model import Provenance
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, in_turn, portion, portions, silent

TRAJECTORY_SAMPLES = 6000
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
    corrections: Corrections | Sequence[Corrections] = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Patterns:
    """Divide a take into recurring patterns, and learn a hierarchical hidden Markov model of them.

    Parameters
    ----------
    take : Recording or sequence of Recording
        3D points, features or silhouettes. Several takes get one model, so that a pattern means the same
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
        Their labels become the patterns, and the rows that they leave out are filled in.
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
    samplings, layout, values = _read(takes, corrections, portion(progress, 0, 0.3))
    names: tuple[str, ...] = ()
    given = known = None
    if labels is not None:
        names, given = label_rows(labels, samplings)
        known = label_samples(given, samplings)
        if patterns not in (None, len(names)):
            raise MocapError(f"The labels name {len(names)} patterns, so there cannot be {patterns}.")
        if are_steps(known):
            checked["level"] = "steps"
    settings = DiscoverySettings(method, **checked)

    # On small tables, the threads of NumPy, SciPy and scikit-learn only wait for one another.
    with threadpool_limits(1 if sum(map(len, values)) <= SHORT_SAMPLES else None):
        encoder: Descriptor | IsomapEncoder
        if method == "isomap":
            encoder = fit_isomap(np.concatenate(values), layout.weights, portion(progress, 0.3, 0.35))
        else:
            encoder = fit_descriptor(layout, values, settings.level, portion(progress, 0.3, 0.35))
        samples = [encoder.encode(own, stage) for own, stage in in_turn(values, portion(progress, 0.35, 0.4))]

        warnings = []
        training = portion(progress, 0.4, 1)
        if known is None and patterns is None and layout.is_motionless:
            warnings.append("Nothing moves, so there is one pattern.")
            known = [np.zeros(len(each), np.intp) for each in samples]
        if known is not None:
            hhmm, labelling = train_on_labels(samples, known, settings, training)
        elif isinstance(encoder, IsomapEncoder):
            hhmm, labelling = train_on_mixture(samples, settings, training)
        else:
            tree = _recurrence_tree(layout, values, encoder, settings, portion(training, 0, 0.5))
            hhmm, labelling = train_on_tree(samples, tree, settings, portion(training, 0.5, 1))
            if tree.count == 1 and settings.level == "actions" and patterns is None:
                warnings.append("This is one action throughout; the level “steps” divides it.")

    provenance = Provenance(method, {**checked, "labelled": labels is not None})
    names = names or letters(hhmm.owner.max() + 1)
    model = PatternModel(names, layout, encoder, hhmm, settings.switch_cost, provenance)
    observed = [_observed(*each, warnings) for each in zip(samplings, values, samples, strict=True)]
    if given is not None:
        observed = [replace(one, given=rows) for one, rows in zip(observed, given, strict=True)]
    fit = Fit(model, tuple(observed), labelling)
    progress(1, "Done")
    return Patterns(fit, fit)


def classify(
    take: Recording,
    model: PatternModel | str | os.PathLike[str],
    *,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Patterns:
    """Label a take with the patterns of a model.

    Parameters
    ----------
    take : Recording
        Its rate, units, place and body size need not be the model's. Points and features are matched by
        name, and up to a quarter of them may be missing.
    model : PatternModel or path
        The `model` of a result of `discover`, or the file that it was saved in.
    corrections : Corrections
        The range to analyse, and the user's corrections to the cleaning.
    progress : callable
        Called with the share done (0 to 1) and the stage. It may raise `Cancelled`.

    Returns
    -------
    Patterns
        In the model's labels. Its `warnings` name what had to be estimated or left out.

    Raises
    ------
    MocapError
        If the model cannot be read, or the take lacks too much of what it was learned on.
    """
    if not isinstance(model, PatternModel):
        model = load_model(model)
    sampling = sampling_of(take, corrections, portion(progress, 0, 0.2))
    parts = read_parts(sampling, portion(progress, 0.2, 0.3))
    values, warnings = model.layout.arranged(take, parts)
    samples, path = model.decode(values, portion(progress, 0.3, 1))
    parameters = {**model.provenance.parameters, "classified": True}
    model = replace(model, provenance=structs.replace(model.provenance, parameters=parameters))
    observed = _observed(sampling, values, samples, warnings)
    fit = Fit(model, (observed,), Labelling.by_patterns(model.hhmm, [path]))
    progress(1, "Done")
    return Patterns(fit, fit)


def _read(
    takes: Sequence[Recording], corrections: Corrections | Sequence[Corrections], progress: Progress
) -> tuple[list[Sampling], ChannelLayout, list[Array]]:
    """How each take is sampled, the channels that they share, and each one's (samples, channels)."""
    if isinstance(corrections, Corrections):
        corrections = [corrections] * len(takes)
    if not takes or len(corrections) != len(takes):
        raise MocapError("Give at least one take, and either one set of corrections or one for each take.")
    samplings = []
    parts = []
    for take, own, stage in zip(takes, corrections, portions(progress, len(takes)), strict=True):
        samplings.append(sampling_of(take, own, portion(stage, 0, 0.7)))
        parts.append(read_parts(samplings[-1], portion(stage, 0.7, 1)))
    return samplings, *common_layout(takes, parts)


def _recurrence_tree(
    layout: ChannelLayout,
    values: Sequence[Array],
    descriptor: Descriptor,
    settings: DiscoverySettings,
    progress: Progress,
) -> ClusterTree:
    at_least = settings.patterns or 1
    if settings.level == "actions":
        return find_actions(descriptor, values, at_least, progress)
    of_actions = fit_descriptor(layout, values, "actions", portion(progress, 0, 0.1))
    actions = find_actions(of_actions, values, 1, portion(progress, 0.1, 0.9))
    poses = [descriptor.poses(each) for each in values]
    return find_steps(
        poses, actions.patterns(actions.count), at_least, settings.seed, portion(progress, 0.9, 1)
    )


def _observed(sampling: Sampling, values: Array, samples: Array, warnings: Sequence[str]) -> ObservedTake:
    thinned = values[even_sample(len(values), TRAJECTORY_SAMPLES)]
    start, stop = analysed_rows(sampling.take, sampling.corrections)
    if left_out := stop - start - len(sampling.rows):
        seconds = left_out / sampling.take.rate
        warnings = [*warnings, f"Nobody was captured for {seconds:.1f} s, which get no pattern."]
    return ObservedTake(sampling, samples, thinned, tuple(warnings))
