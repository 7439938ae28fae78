"""A model together with the takes that it has labelled, and its regrouping into more or fewer patterns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
from msgspec import structs

from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.clustering import cluster_means, cut_tree, split_like
from mocapsum_core.patterns.counts import Counts
from mocapsum_core.patterns.hhmm.initialisation import FREE, counted_moves
from mocapsum_core.patterns.hhmm.parameters import Cycles, HHMMParameters
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.numbering import cycles_when_joined, from_first_steps, renumbered
from mocapsum_core.patterns.regrouping import Labelling
from mocapsum_core.util.arrays import Array, even_sample

TRAJECTORY_SAMPLES = 6000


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
    counts: Counts | None = None
    """Those on which figures begin."""
    unknown: Array | None = None
    """Flags for the samples that are none of the model's patterns."""

    def recognised(self) -> Array:
        """Flags for the sampling's rows that get a pattern. A row that the user labelled always does."""
        if self.unknown is None:
            return np.ones(len(self.sampling.rows), bool)
        flags: Array = ~self.unknown[self.sampling.sample_of_each_row()]
        return flags if self.given is None else flags | (self.given != FREE)


def observed_take(sampling: Sampling, values: Array, samples: Array, warnings: Sequence[str]) -> ObservedTake:
    """From the layout's (samples, channels), with a further warning if some of the dance was not captured."""
    take = sampling.take
    motion = describe_motion(take, sampling.corrections)
    lost = motion.cleaned.lost(take.rate)[slice(*dancing_range(motion))]
    if lost.any():
        seconds = lost.sum() / take.rate
        warnings = [*warnings, f"Nobody was captured for {seconds:.1f} s, which get no pattern."]
    thinned = values[even_sample(len(values), TRAJECTORY_SAMPLES)]
    return ObservedTake(sampling, samples, thinned, tuple(warnings))


@dataclass(frozen=True, eq=False)
class Fit:
    model: PatternModel
    takes: tuple[ObservedTake, ...]
    labelling: Labelling

    def by_steps(self) -> "Fit":
        """Each sub-state as a pattern, under its own name."""
        hhmm = self.model.hhmm
        size = len(hhmm.owner)
        cycles = hhmm.cycles and Cycles(np.zeros(size, np.intp), np.zeros(size, bool))
        steps = replace(hhmm, owner=np.arange(size), cycles=cycles)
        return replace(self, model=replace(self.model, labels=self.model.substate_labels, hhmm=steps))

    def regrouped(self, count: int) -> "Fit":
        """The tree cut elsewhere, with the model counted anew and no more EM."""
        hhmm = self.model.hhmm
        paths = self.labelling.paths
        takes = self.takes
        examples = self.model.examples
        labels = letters(count)
        groups = cut_tree(self.labelling.tree.merges, count)
        match self.labelling.leaves_are:
            case "stretches":
                hhmm, paths = renumbered(*self._with_stretches_regrouped(count))
            case "substates":
                hhmm, paths = renumbered(replace(hhmm, owner=groups), paths)
            case "patterns":
                joined = replace(hhmm, owner=groups[hhmm.owner], cycles=cycles_when_joined(hhmm))
                hhmm = from_first_steps(joined, paths)
                names = np.array(self.model.labels)
                labels = tuple(" + ".join(names[groups == group]) for group in range(count))
                takes = tuple(_with_labels_merged(take, groups) for take in takes)
        if examples and self.labelling.leaves_are != "patterns":
            # The sub-states have new numbers, and these are the takes that the examples came from.
            examples = replace(examples, states=np.concatenate(paths)[examples.places])
        provenance = self.model.provenance
        provenance = structs.replace(provenance, parameters={**provenance.parameters, "patterns": count})
        model = replace(self.model, labels=labels, hhmm=hhmm, provenance=provenance, examples=examples)
        return Fit(model, takes, replace(self.labelling, paths=paths))

    def _with_stretches_regrouped(self, count: int) -> tuple[HHMMParameters, list[Array]]:
        """Each new pattern has a sub-state of its own for every old one that it passes through."""
        old = self.model.hhmm
        size = len(old.owner)
        patterns = np.concatenate(self.labelling.tree.patterns(count))
        pairs, states = np.unique(size * patterns + np.concatenate(self.labelling.paths), return_inverse=True)
        owner, was = np.divmod(pairs, size)
        paths = split_like(states, self.labelling.paths)
        first, moves = counted_moves(paths, len(pairs))
        means = cluster_means(np.concatenate([take.samples for take in self.takes]), states)
        copies = replace(old, cycles=cycles_when_joined(old)).with_states(was, owner)
        gaussians = replace(copies.gaussians, means=means)
        return replace(copies, first=first, moves=moves, gaussians=gaussians), paths


def _with_labels_merged(take: ObservedTake, groups: Array) -> ObservedTake:
    if take.given is None:
        return take
    return replace(take, given=np.where(take.given == FREE, FREE, groups[take.given]))


def letters(count: int) -> tuple[str, ...]:
    """A to Z, then AA, AB, ..."""
    names = [first + second for first in ("", *ascii_uppercase) for second in ascii_uppercase]
    return tuple(names[:count])
