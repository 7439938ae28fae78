"""A model together with the takes that it has labelled, and its regrouping into more or fewer patterns."""

from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
from msgspec import structs

from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.clustering import cut_tree
from mocapsum_core.patterns.hhmm.initialisation import (
    FREE,
    initial_parameters,
    initial_substates,
    pooled_prior,
    training_sequences,
)
from mocapsum_core.patterns.hhmm.parameters import HHMMParameters
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.training import Labelling, renumbered
from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False)
class ObservedTake:
    """What is kept of one take."""

    sampling: Sampling
    samples: Array
    """(samples, D): what the sub-states emit."""
    thinned: Array
    """Evenly spread rows of the layout's channels, from which a trajectory can be drawn."""
    warnings: tuple[str, ...]
    given: Array | None = None
    """The pattern that the user gave each of the sampling's rows, or `FREE`."""


@dataclass(frozen=True, eq=False)
class Fit:
    model: PatternModel
    takes: tuple[ObservedTake, ...]
    labelling: Labelling

    def regrouped(self, count: int) -> "Fit":
        """The tree cut elsewhere, with the model counted anew and no more EM."""
        hhmm = self.model.hhmm
        paths = self.labelling.paths
        takes = self.takes
        labels = letters(count)
        groups = cut_tree(self.labelling.tree.merges, count)
        match self.labelling.leaves_are:
            case "stretches":
                hhmm, paths = renumbered(*self._with_new_substates(count))
            case "substates":
                hhmm, paths = renumbered(replace(hhmm, owner=groups), paths)
            case "patterns":
                hhmm = replace(hhmm, owner=groups[hhmm.owner])
                names = np.array(self.model.labels)
                labels = tuple(" + ".join(names[groups == group]) for group in range(count))
                takes = tuple(_with_labels_merged(take, groups) for take in takes)
        provenance = self.model.provenance
        provenance = structs.replace(provenance, parameters={**provenance.parameters, "patterns": count})
        model = replace(self.model, labels=labels, hhmm=hhmm, provenance=provenance)
        return Fit(model, takes, replace(self.labelling, paths=paths))

    def _with_new_substates(self, count: int) -> tuple[HHMMParameters, list[Array]]:
        settings = self.model.provenance.parameters
        samples = [take.samples for take in self.takes]
        patterns = self.labelling.tree.patterns(count)
        paths, owner = initial_substates(samples, patterns, settings["level"], settings["seed"])
        sequences = training_sequences(samples, paths, patterns)
        prior = pooled_prior(sequences, "auto", settings["level"])
        return initial_parameters(sequences, owner, prior, self.model.hhmm.flat), paths


def _with_labels_merged(take: ObservedTake, groups: Array) -> ObservedTake:
    if take.given is None:
        return take
    return replace(take, given=np.where(take.given == FREE, FREE, groups[take.given]))


def letters(count: int) -> tuple[str, ...]:
    """A to Z, then AA, AB, ..."""
    names = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
    return tuple(names[:count])
