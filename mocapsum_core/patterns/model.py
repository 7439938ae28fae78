"""A learned model of patterns, and its file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from mocapsum_core.patterns.examples import Examples
from mocapsum_core.patterns.hhmm.decoder import Decoder
from mocapsum_core.patterns.hhmm.emissions import in_best_view
from mocapsum_core.patterns.hhmm.parameters import Cycles, Gaussians, HHMMParameters
from mocapsum_core.patterns.layout import ChannelLayout, Kind, Roster
from mocapsum_core.patterns.paper.isomap import IsomapEncoder
from mocapsum_core.patterns.recurrence.descriptor import Descriptor
from mocapsum_core.patterns.storage import (
    Arrays,
    example_arrays,
    layout_arrays,
    read_model,
    require,
    require_shapes,
    stored_examples,
    stored_layout,
    write_model,
)
from mocapsum_core.project.model import Provenance
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, in_turn, portion, portions, silent
from mocapsum_core.util.shown import Shown, public_method

FORMAT_VERSION = 2
HEADER = "mocapsum_model"
ADAPTATIONS = 2
ADAPTATION_PRIOR = 60  # samples without an offset; a brief take says little about its performer
EXCERPTS = 30
EXCERPT_SAMPLES = 600  # ten minutes in all
UNLIKENESS_COST = 100.0  # nats a sample, for a movement that is unrelated to a pattern's examples


@dataclass(frozen=True, eq=False, repr=False)
class PatternModel(Shown):
    """A learned hierarchical HMM, which `classify` applies to other takes.

    It comes from `discover(take).model` or from `load_model`.

    Attributes
    ----------
    labels : tuple of str
        One for each pattern.
    layout : ChannelLayout
        The points or features that it was learned on.
    encoder : Descriptor or IsomapEncoder
        Turns the layout's channels, at 30 samples a second, into what the sub-states emit.
    hhmm : HHMMParameters
        The sub-states' Gaussians, and the expected counts of their transitions.
    switch_cost : float
        Nats added to a change of pattern, since neighbouring samples repeat one another's evidence.
    provenance : Provenance
        The method and its settings.
    examples : Examples or None
        Movements of each pattern, by which it tells what it never saw. Format 1 kept none.
    """

    labels: tuple[str, ...]
    layout: ChannelLayout
    encoder: Descriptor | IsomapEncoder
    hhmm: HHMMParameters
    switch_cost: float
    provenance: Provenance
    examples: Examples | None = None

    def __repr__(self) -> str:
        sizes = f"patterns={len(self.labels)}, substates={len(self.hhmm.owner)}"
        return f"PatternModel(method={self.provenance.method!r}, kind={self.layout.kind!r}, {sizes})"

    @property
    def substate_labels(self) -> tuple[str, ...]:
        """A1, A2, ... for lettered patterns and walk.1, walk.2, ... for named ones; A1′ is A1 mirrored."""
        owner, cycles = self.hhmm.owner, self.hhmm.cycles
        names = []
        for state, pattern in enumerate(owner):
            label = self.labels[pattern]
            is_lettered = label.isupper() and label.isalpha() and len(label) < 3
            number = 1 + (cycles.steps[state] if cycles else (owner[:state] == pattern).sum())
            side = "′" if cycles and cycles.mirrored[state] else ""
            names.append(f"{label}{'' if is_lettered else '.'}{number}{side}")
        return tuple(names)

    @property
    def has_lasting_patterns(self) -> bool:
        """Whether they are figures or actions, and not steps or the paper's clusters of poses."""
        return self.switch_cost > 0

    def decode(
        self, values: Array, progress: Progress = silent, unlikeness: Array | None = None
    ) -> tuple[Array, Array]:
        """What a new take's (samples, channels) emit, as (samples, D), and each sample's sub-state.

        `unlikeness` is from `Examples.unlikeness`. It is too coarse in time to help with steps.
        """
        if isinstance(self.encoder, IsomapEncoder):
            samples = self.encoder.encode(values, portion(progress, 0, 0.5))
            return samples, self._path(samples[None], portion(progress, 0.5, 1))
        encoding = in_turn(self.layout.views(values), portion(progress, 0, 0.2))
        views = np.stack([self.encoder.encode(view, stage) for view, stage in encoding])
        if unlikeness is not None and self.has_lasting_patterns:
            # With two kinds of evidence for each sample, a change of pattern needs twice as much.
            decoder = Decoder(self.hhmm, 2 * self.switch_cost)
            path = decoder.path(views, None, portion(progress, 0.2, 1), UNLIKENESS_COST * unlikeness)
            return in_best_view(self.hhmm, views, path), path
        offset = self._performer_offset(views[:, _excerpts(len(values))], portion(progress, 0.2, 0.6))
        adapted = views - offset
        path = self._path(adapted, portion(progress, 0.6, 1))
        return in_best_view(self.hhmm, adapted, path) + offset, path

    def _path(self, views: Array, progress: Progress) -> Array:
        return Decoder(self.hhmm, self.switch_cost).path(views, progress=progress)

    def _performer_offset(self, views: Array, progress: Progress) -> Array:
        """(D,) bias adaptation, as for a new speaker: another person holds themselves differently."""
        offset = np.zeros(views.shape[2])
        for stage in portions(progress, ADAPTATIONS):
            adapted = views - offset
            path = self._path(adapted, stage)
            residuals = in_best_view(self.hhmm, adapted, path) + offset - self.hhmm.gaussians.means[path]
            offset = residuals.sum(0) / (len(path) + ADAPTATION_PRIOR)
        return offset

    @public_method
    def save(self, path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, force: bool = False) -> None:
        """Write the model as an `.npz` of plain arrays, which `load_model` reads.

        Parameters
        ----------
        path : path
            The file to write.
        inputs : iterable of Path
            Files that must never be replaced.
        force : bool
            Replace an existing file even if it is no earlier model.
        """
        Output(Path(path), "pattern model", inputs=tuple(inputs), force=force).write_with(self.write)

    def write(self, scratch: Path) -> None:
        """Fill the scratch file of an `Output`."""
        hhmm = self.hhmm
        layout = self.layout
        header = _ModelHeader(
            FORMAT_VERSION,
            self.labels,
            layout.kind,
            layout.roster,
            hhmm.flat,
            self.switch_cost,
            self.provenance,
            layout.in_2d,
        )
        arrays = {
            **layout_arrays(layout),
            "owner": hhmm.owner,
            "first": hhmm.first,
            "moves": hhmm.moves,
            "means": hhmm.gaussians.means,
            "covariances": hhmm.gaussians.covariances,
            **{f"encoder_{field.name}": getattr(self.encoder, field.name) for field in fields(self.encoder)},
        }
        if hhmm.cycles:
            arrays |= {"steps": hhmm.cycles.steps, "mirrored": hhmm.cycles.mirrored.astype(np.uint8)}
        if self.examples:
            arrays |= example_arrays(self.examples)
        write_model(scratch, HEADER, header, arrays)


def _excerpts(length: int) -> Array:
    """The samples on which an offset is measured: all of them, or stretches spread over a long take."""
    pieces = np.arange(length) // EXCERPT_SAMPLES
    return np.flatnonzero(np.isin(pieces, even_sample(pieces[-1] + 1, EXCERPTS)))


class _ModelHeader(msgspec.Struct):
    format_version: int
    labels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    kind: Kind
    roster: Roster
    flat: bool
    switch_cost: Annotated[float, msgspec.Meta(ge=0, le=600)]
    provenance: Provenance
    in_2d: bool = False
    """Version 1 knew only 3D points."""


def read_pattern_model(path: Path) -> PatternModel:
    return read_model(path, HEADER, FORMAT_VERSION, _assembled)


def _assembled(text: bytes, arrays: Arrays) -> PatternModel:
    header = msgspec.json.decode(text, type=_ModelHeader)
    layout = stored_layout(header.kind, header.roster, header.in_2d, arrays)
    kind = IsomapEncoder if header.provenance.method == "isomap" else Descriptor
    stored: dict[str, Any] = {field.name: arrays[f"encoder_{field.name}"][()] for field in fields(kind)}
    encoder = kind(**stored)
    channels = layout.channel_count
    states = arrays["owner"].size
    try:
        dimensions = encoder.encode(np.zeros((2, channels), np.float32)).shape[1]
    except (ValueError, IndexError, TypeError) as error:
        raise ValueError("its encoder does not fit its points") from error
    shapes = {
        "owner": (states,),
        "first": (states,),
        "moves": (states, states),
        "means": (states, dimensions),
        "covariances": (states, dimensions, dimensions),
    }
    require_shapes(arrays, shapes)
    owner = arrays["owner"]
    require(owner.dtype.kind == "i", "owner")
    require(np.unique(owner).tolist() == list(range(len(header.labels))), "owner")
    require(arrays["first"].min() >= 0 and arrays["moves"].min() >= 0, "its counts")
    np.linalg.cholesky(arrays["covariances"])  # raises unless they are positive definite
    gaussians = Gaussians(arrays["means"], arrays["covariances"])
    hhmm = HHMMParameters(owner, arrays["first"], arrays["moves"], gaussians, header.flat, _cycles(arrays))
    # Version 1 kept no examples.
    has_examples = any(name.startswith(("movement_", "example_")) for name in arrays)
    examples = stored_examples(arrays, states) if has_examples else None
    return PatternModel(header.labels, layout, encoder, hhmm, header.switch_cost, header.provenance, examples)


def _cycles(arrays: Arrays) -> Cycles | None:
    """Version 1 knew no cycles, and the paper's method has none."""
    if "steps" not in arrays and "mirrored" not in arrays:
        return None
    owner, steps, mirrored = arrays["owner"], arrays["steps"], arrays["mirrored"]
    require(mirrored.shape == owner.shape and np.isin(mirrored, (0, 1)).all(), "mirrored")
    require(steps.shape == owner.shape and np.isin(steps, np.arange(len(owner))).all(), "steps")
    places = np.column_stack([owner, steps, mirrored])
    require(len(np.unique(places, axis=0)) == len(places), "steps")
    return Cycles(steps.astype(np.intp), mirrored.astype(bool))
