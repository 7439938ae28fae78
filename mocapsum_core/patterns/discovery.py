"""Finding the patterns of takes, and labelling a new take with a model."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, analysed_rows
from mocapsum_core.errors import MocapError
from mocapsum_core.features.sampling import Sampling, sampling_of
from mocapsum_core.patterns.actions import find_actions
from mocapsum_core.patterns.building import Plan, by_grouping, by_isomap, by_labels, pattern_tree
from mocapsum_core.patterns.catalog import METHODS
from mocapsum_core.patterns.descriptor import Descriptor, fit_descriptor
from mocapsum_core.patterns.fit import Fit, Observed, letters
from mocapsum_core.patterns.grouping import Grouping
from mocapsum_core.patterns.isomap import Embedding, fit_embedding
from mocapsum_core.patterns.labels import Labels, label_rows, label_samples
from mocapsum_core.patterns.layout import Layout, common_layout
from mocapsum_core.patterns.model import PatternModel, load_model
from mocapsum_core.patterns.per_take import encode_each, joined
from mocapsum_core.patterns.result import Patterns
from mocapsum_core.patterns.signals import read_parts
from mocapsum_core.patterns.steps import find_steps
from mocapsum_core.project.model import Provenance
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, portion, portions, silent

TRAJECTORY_SAMPLES = 6000
MOTIONLESS = 0.01  # of the body's size, or of a silhouette's contrast


def discover(
    take: Recording | Sequence[Recording],
    method: str = "auto",
    *,
    labels: Labels | None = None,
    corrections: Corrections | Sequence[Corrections] = NO_CORRECTIONS,
    progress: Progress = silent,
    **settings: object,
) -> Patterns:
    """Fit one hierarchical HMM to a take, or to several so that a pattern means the same in each.

    The settings are `patterns`, `level`, `variant` and `seed`. `labels` are segments, or a list of them
    for each take; their labels become the patterns, and what they leave out is filled in.
    With several takes the result is the first one's, and its `per_take` holds them all.
    """
    chosen = find_method(METHODS, method).settings(settings)
    takes = [take] if isinstance(take, Recording) else list(take)
    each_corrections = [corrections] * len(takes) if isinstance(corrections, Corrections) else corrections
    if not takes or len(each_corrections) != len(takes):
        raise MocapError("Give at least one take, and either one set of corrections or one for each take.")
    samplings, parts = [], []
    for each, own, stage in zip(
        takes, each_corrections, portions(portion(progress, 0, 0.3), len(takes)), strict=True
    ):
        samplings.append(sampling_of(each, own, portion(stage, 0, 0.7)))
        parts.append(read_parts(samplings[-1], portion(stage, 0.7, 1)))
    names, given = ((), None) if labels is None else label_rows(labels, samplings)
    known = None if given is None else label_samples(given, samplings)
    plan = Plan.of(method, chosen, known)
    if given is not None and plan.patterns not in (None, len(names)):
        raise MocapError(f"The labels name {len(names)} patterns, so there cannot be {plan.patterns}.")

    layout, values = common_layout(takes, parts)
    encoder: Descriptor | Embedding
    if method == "isomap":
        encoder = fit_embedding(joined(values), layout.weights, plan.seed, portion(progress, 0.3, 0.35))
    else:
        encoder = fit_descriptor(layout, values, plan.level, portion(progress, 0.3, 0.35))
    samples = encode_each(encoder.encode, values, portion(progress, 0.35, 0.4))

    warnings = []
    if known is not None:
        built = by_labels(samples, known, plan, portion(progress, 0.4, 1))
    elif plan.patterns is None and _is_motionless(layout):
        warnings.append("Nothing moves, so there is one pattern.")
        whole = [np.zeros(len(each), np.intp) for each in samples]
        built = by_labels(samples, whole, plan, portion(progress, 0.4, 1))
    elif isinstance(encoder, Embedding):
        built = by_isomap(samples, plan, portion(progress, 0.4, 1))
    else:
        grouping = _grouping(layout, values, encoder, plan, portion(progress, 0.4, 0.7))
        built = by_grouping(samples, grouping, plan, portion(progress, 0.7, 1))
        if grouping.count == 1 and plan.level == "actions" and plan.patterns is None:
            warnings.append("This is one action throughout; the level “steps” divides it.")
    names = names or letters(built.hhmm.owner.max() + 1)
    provenance = Provenance(method, {**chosen, "level": plan.level, "labelled": given is not None})
    model = PatternModel(names, layout, encoder, built.hhmm, plan.switch_cost, provenance)
    observed = [_observed(*each, warnings) for each in zip(samplings, values, samples, strict=True)]
    if given is not None:
        observed = [replace(one, given=rows) for one, rows in zip(observed, given, strict=True)]
    fit = Fit(model, tuple(observed), tuple(built.paths), built.grouping, built.leaves_are)
    progress(1, "Done")
    return Patterns(fit, fit)


def classify(
    take: Recording,
    model: PatternModel | str | os.PathLike[str],
    *,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> Patterns:
    """Label a take with the patterns of a model, or of a saved one. Points are matched by name."""
    if not isinstance(model, PatternModel):
        model = load_model(model)
    sampling = sampling_of(take, corrections, portion(progress, 0, 0.2))
    values, notes = model.layout.arranged(take, read_parts(sampling, portion(progress, 0.2, 0.3)))
    samples, path = model.label(values, portion(progress, 0.3, 1))
    observed = _observed(sampling, values, samples, notes)
    provenance = structs.replace(
        model.provenance, parameters={**model.provenance.parameters, "classified": True}
    )
    fit = Fit(
        replace(model, provenance=provenance),
        (observed,),
        (path,),
        pattern_tree(model.hhmm, [path]),
        "patterns",
    )
    progress(1, "Done")
    return Patterns(fit, fit)


def _is_motionless(layout: Layout) -> bool:
    spreads = np.sqrt(np.diagonal(layout.covariance))
    if layout.kind == "features":  # of unknown scale, so only rounding can be told from motion
        return bool((spreads <= 1e-6 * np.abs(layout.mean)).all())
    return bool(spreads.max() < MOTIONLESS)


def _grouping(
    layout: Layout, values: Sequence[Array], encoder: Descriptor, plan: Plan, progress: Progress
) -> Grouping:
    if plan.level == "actions":
        return find_actions(encoder, values, plan.patterns or 1, plan.seed, progress)
    broad = fit_descriptor(layout, values, "actions", portion(progress, 0, 0.1))
    actions = find_actions(broad, values, 1, plan.seed, portion(progress, 0.1, 0.9))
    poses = [encoder.poses(each) for each in values]
    within = actions.patterns(actions.count)
    return find_steps(poses, within, plan.patterns or 1, plan.seed, portion(progress, 0.9, 1))


def _observed(sampling: Sampling, values: Array, samples: Array, warnings: Sequence[str]) -> Observed:
    thinned = np.asarray(values[even_sample(len(values), TRAJECTORY_SAMPLES)])
    start, stop = analysed_rows(sampling.take, sampling.corrections)
    if left_out := stop - start - len(sampling.rows):
        seconds = left_out / sampling.take.rate
        warnings = [*warnings, f"Nobody was captured for {seconds:.1f} s, which get no pattern."]
    return Observed(sampling, samples, thinned, None, tuple(warnings))
