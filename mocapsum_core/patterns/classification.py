"""Labelling a new take with a model of patterns."""

from dataclasses import replace

from msgspec import structs

from mocapsum_core.patterns.fit import Fit, observed_take
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.paths import changing_at_breaks
from mocapsum_core.patterns.recognition import excess_over_examples, without_unknown
from mocapsum_core.patterns.regrouping import Labelling
from mocapsum_core.patterns.result import Patterns
from mocapsum_core.patterns.signals import dancing_parts, read_motion
from mocapsum_core.patterns.without_examples import excess_over_means
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion

CANNOT_REFUSE = (
    "This model is from an earlier mocapsum, and gives a label even to what it never saw. "
    "Learn it again to have that left out."
)


def label_patterns(
    take: Recording, model: PatternModel, corrections: Corrections, progress: Progress
) -> Patterns:
    """What `classify` gives for a model of patterns."""
    sampling, parts = dancing_parts(read_motion(take, corrections, portion(progress, 0, 0.3)))
    values, warnings = model.layout.arranged(take, parts)
    unlikeness = None
    if model.examples:
        comparing = portion(progress, 0.3, 0.6)
        unlikeness = model.examples.unlikeness(model.layout, values, model.hhmm.owner, comparing)
    samples, path = model.decode(values, portion(progress, 0.6, 0.9), unlikeness)
    if model.hhmm.cycles:
        path = changing_at_breaks(model.hhmm, path, sampling.sample_edges)
    excess = _excess(model, values, path, unlikeness, portion(progress, 0.9, 1))
    if excess is None:
        observed = observed_take(sampling, values, samples, [*warnings, CANNOT_REFUSE])
    else:
        observed = observed_take(sampling, values, samples, warnings)
        observed = without_unknown(observed, model.hhmm.owner[path], excess)
    parameters = {**model.provenance.parameters, "classified": True}
    model = replace(model, provenance=structs.replace(model.provenance, parameters=parameters))
    fit = Fit(model, (observed,), Labelling.by_patterns(model.hhmm, [path]))
    progress(1, "Done")
    return Patterns(fit, fit)


def _excess(
    model: PatternModel, values: Array, path: Array, unlikeness: Array | None, progress: Progress
) -> Array | None:
    if model.examples and unlikeness is not None:
        return excess_over_examples(model, model.examples, path, unlikeness)
    return excess_over_means(model, values, path, progress)
