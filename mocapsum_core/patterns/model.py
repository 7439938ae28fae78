"""A learned model, and its file: an `.npz` of plain arrays with a JSON header. Loading runs no code."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.descriptor import Descriptor
from mocapsum_core.patterns.hhmm import HHMM, Gaussians
from mocapsum_core.patterns.isomap import Embedding
from mocapsum_core.patterns.layout import Kind, Layout, Roster
from mocapsum_core.patterns.per_take import encode_each
from mocapsum_core.project.model import Provenance
from mocapsum_core.util.archives import holds_array, read_arrays, write_arrays
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, in_turn, portion, portions, silent

FORMAT_VERSION = 1
HEADER = "mocapsum_model"
LARGEST_BYTES = 200_000_000
ADAPTATIONS = 2
EXCERPTS, EXCERPT_SAMPLES = 30, 600  # ten minutes in all
UNMOVED_SAMPLES = 60  # a brief take says little about its performer
MIRROR_COST = 0.5  # nats a sample, so that labels which differ only in their side stay apart


@dataclass(frozen=True, eq=False)
class PatternModel:
    labels: tuple[str, ...]
    """One for each pattern."""
    layout: Layout
    encoder: Descriptor | Embedding
    """Turns the layout's channels into what the sub-states emit."""
    hhmm: HHMM
    switch_cost: float
    """Nats added to a change of pattern, since neighbouring samples repeat one another's evidence."""
    provenance: Provenance

    @property
    def substate_labels(self) -> tuple[str, ...]:
        """A1, A2, ... for lettered patterns, and walk.1, walk.2, ... for named ones."""
        owner = self.hhmm.owner
        stems = [
            name if name.isupper() and name.isalpha() and len(name) < 3 else f"{name}."
            for name in self.labels
        ]
        return tuple(f"{stems[own]}{(owner[: state + 1] == own).sum()}" for state, own in enumerate(owner))

    def label(self, values: Array, progress: Progress = silent) -> tuple[Array, Array]:
        """What a new take's (samples, channels) emit, and each sample's sub-state.

        Another person holds themselves differently throughout, so the default method measures that
        offset from a first labelling, takes it away and labels again.
        """
        published = isinstance(self.encoder, Embedding)
        views = [values] if published else self.layout.views(values)
        samples = encode_each(self.encoder.encode, views, portion(progress, 0, 0.2))
        offset = np.zeros(samples[0].shape[1])
        rows = _excerpts(len(values))
        excerpts, rounds = [each[rows] for each in samples], 0 if published else ADAPTATIONS
        adapted = 1 - 0.8 * len(values) / (len(values) + rounds * len(rows))
        for part in portions(portion(progress, 0.2, adapted), rounds):
            seen, path = self._decoded(excerpts, offset, part)
            offset = (seen - self.hhmm.gaussians.means[path]).sum(0) / (len(path) + UNMOVED_SAMPLES)
        return self._decoded(samples, offset, portion(progress, adapted, 1))

    def _decoded(self, views: Sequence[Array], offset: Array, progress: Progress) -> tuple[Array, Array]:
        """Each sample in the view that fits its sub-state best, and that sub-state."""
        scoring = in_turn(views, portion(progress, 0, 0.5))
        emissions = [self.hhmm.log_emissions(each - offset, None, stage) for each, stage in scoring]
        best = emissions[0] if len(views) == 1 else np.maximum(emissions[0], emissions[1] - MIRROR_COST)
        path = self.hhmm.best_path(best, self.switch_cost, portion(progress, 0.5, 1))
        chosen = np.arange(len(path)), path
        return np.where((best[chosen] == emissions[0][chosen])[:, None], views[0], views[-1]), path

    def save(self, path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, force: bool = False) -> None:
        """Write an `.npz`, never over one of `inputs`. Replacing more than an earlier save needs `force`."""
        Output(Path(path), "pattern model", inputs=tuple(inputs), force=force).write_with(self.write)

    def write(self, scratch: Path) -> None:
        """Fill the scratch file of an `Output`."""
        hhmm, layout = self.hhmm, self.layout
        header = _Header(
            FORMAT_VERSION,
            self.labels,
            layout.kind,
            layout.roster,
            hhmm.flat,
            self.switch_cost,
            self.provenance,
        )
        arrays = {
            HEADER: np.frombuffer(msgspec.json.encode(header), np.uint8),
            "channel_mean": layout.mean,
            "channel_covariance": layout.covariance,
            "owner": hhmm.owner,
            "first": hhmm.first,
            "moves": hhmm.moves,
            "means": hhmm.gaussians.means,
            "covariances": hhmm.gaussians.covariances,
            **{f"encoder_{field.name}": getattr(self.encoder, field.name) for field in fields(self.encoder)},
        }
        write_arrays(scratch, arrays, packed=True)


def _excerpts(length: int) -> Array:
    """The samples on which an offset is measured: all of them, or stretches spread over a long take."""
    pieces = np.arange(length) // EXCERPT_SAMPLES
    return np.flatnonzero(np.isin(pieces, even_sample(pieces[-1] + 1, EXCERPTS)))


class _Version(msgspec.Struct):
    format_version: int


class _Header(_Version):
    labels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    kind: Kind
    roster: Roster
    flat: bool
    switch_cost: Annotated[float, msgspec.Meta(ge=0, le=600)]
    provenance: Provenance


def load_model(path: str | os.PathLike[str]) -> PatternModel:
    """Read and check a saved model. Raises `MocapError`."""
    path = Path(path)
    try:
        if not holds_array(path, HEADER):
            raise MocapError(f"{path.name} is not a pattern model; `discover --save-model` writes one.")
        arrays = read_arrays(path, LARGEST_BYTES)
        text = arrays.pop(HEADER).tobytes()
        if msgspec.json.decode(text, type=_Version).format_version > FORMAT_VERSION:
            raise MocapError(f"{path.name} was saved by a newer mocapsum: update to open it.")
        return _assembled(msgspec.json.decode(text, type=_Header), arrays)
    except OSError as error:
        raise MocapError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except KeyError as error:
        raise MocapError(f"The model {path.name} is damaged: it lacks {error.args[0]}.") from error
    except (ValueError, IndexError, MemoryError, RecursionError) as error:
        raise MocapError(f"The model {path.name} is damaged: {str(error).rstrip('.')}.") from error


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def _assembled(header: _Header, arrays: Mapping[str, Array]) -> PatternModel:
    for name, values in arrays.items():
        _require(values.dtype.kind in "fiu" and np.isfinite(values).all(), name)
    layout = Layout(header.kind, header.roster, arrays["channel_mean"], arrays["channel_covariance"])
    _require(header.roster and all(members for _, members in header.roster), "its points")
    kind = Embedding if header.provenance.method == "isomap" else Descriptor
    stored: dict[str, Any] = {field.name: arrays[f"encoder_{field.name}"][()] for field in fields(kind)}
    encoder = kind(**stored)
    channels, states = layout.channel_count, arrays["owner"].size
    try:
        dimensions = encoder.encode(np.zeros((2, channels), np.float32)).shape[1]
    except (ValueError, IndexError, TypeError) as error:
        raise ValueError("its encoder does not fit its points") from error
    shapes = {
        "channel_mean": (channels,),
        "channel_covariance": (channels, channels),
        "owner": (states,),
        "first": (states,),
        "moves": (states, states),
        "means": (states, dimensions),
        "covariances": (states, dimensions, dimensions),
    }
    for name, shape in shapes.items():
        _require(arrays[name].shape == shape, name)
    owner = arrays["owner"]
    _require(
        owner.dtype.kind == "i" and np.unique(owner).tolist() == list(range(len(header.labels))), "owner"
    )
    _require(arrays["first"].min() >= 0 and arrays["moves"].min() >= 0, "its counts")
    np.linalg.cholesky(arrays["covariances"])
    gaussians = Gaussians(arrays["means"], arrays["covariances"])
    hhmm = HHMM(owner, arrays["first"], arrays["moves"], gaussians, header.flat)
    return PatternModel(header.labels, layout, encoder, hhmm, header.switch_cost, header.provenance)
