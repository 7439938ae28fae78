"""A model together with the takes that it has labelled, and its regrouping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Literal

import numpy as np
from msgspec import structs

from mocapsum_core.features.sampling import Sampling
from mocapsum_core.patterns.clustering import by_first_appearance, cut_tree
from mocapsum_core.patterns.grouping import Grouping, examples_of, pooled_prior, seed_substates
from mocapsum_core.patterns.hhmm import HHMM
from mocapsum_core.patterns.learning import first_guess
from mocapsum_core.patterns.model import PatternModel
from mocapsum_core.patterns.per_take import joined
from mocapsum_core.util.arrays import Array


@dataclass(frozen=True, eq=False)
class Observed:
    """What is kept of one take."""

    sampling: Sampling
    samples: Array
    """(samples, D): what the sub-states emit."""
    thinned: Array
    """Evenly spread rows of the layout's channels, from which a trajectory can be drawn."""
    given: Array | None
    """The pattern that the user gave each of the sampling's rows, or `FREE`."""
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    model: PatternModel
    takes: tuple[Observed, ...]
    paths: tuple[Array, ...]
    """For each take, the sub-state of each sample."""
    grouping: Grouping
    leaves_are: Literal["stretches", "substates", "patterns"]
    """What the grouping's leaves stand for; the last two are this model's own."""

    def regrouped(self, count: int) -> "Fit":
        """The tree cut elsewhere, with the model counted anew and no more EM."""
        settings = self.model.provenance.parameters
        labels = letters(count)
        if self.leaves_are == "stretches":
            samples, patterns = [take.samples for take in self.takes], self.grouping.patterns(count)
            paths, owner = seed_substates(samples, patterns, settings["level"], settings["seed"])
            examples = examples_of(samples, paths, patterns)
            prior = pooled_prior(examples, "auto", settings["level"])
            hhmm, paths = in_order(first_guess(examples, owner, prior, self.model.hhmm.flat), paths)
            takes = self.takes
        else:
            groups = cut_tree(self.grouping.merges, count)
            owner = groups if self.leaves_are == "substates" else groups[self.model.hhmm.owner]
            hhmm, paths, takes = replace(self.model.hhmm, owner=owner), list(self.paths), self.takes
            if self.leaves_are == "substates":
                hhmm, paths = in_order(hhmm, paths)
            else:
                names = np.array(self.model.labels)
                labels = tuple(" + ".join(names[groups == group]) for group in range(count))
                takes = tuple(
                    take if take.given is None else replace(take, given=np.r_[groups, -1][take.given])
                    for take in takes
                )
        provenance = structs.replace(self.model.provenance, parameters={**settings, "patterns": count})
        model = replace(self.model, labels=labels, hhmm=hhmm, provenance=provenance)
        return replace(self, model=model, takes=takes, paths=tuple(paths))


def letters(count: int) -> tuple[str, ...]:
    """A to Z, then AA, AB, ..."""
    return tuple(
        ("", *ascii_uppercase)[number // 26] + ascii_uppercase[number % 26] for number in range(count)
    )


def in_order(hhmm: HHMM, paths: Sequence[Array]) -> tuple[HHMM, list[Array]]:
    """Number patterns, and the sub-states in each, as they first appear; drop those that never do."""
    used, firsts = np.unique(joined(paths), return_index=True)
    used = used[np.argsort(firsts)]
    owner = by_first_appearance(hhmm.owner[used])
    order = np.argsort(owner, kind="stable")
    numbers = np.zeros(len(hhmm.owner), np.intp)
    numbers[used[order]] = np.arange(len(used))
    return hhmm.with_states(used[order], owner[order]), [numbers[path] for path in paths]
