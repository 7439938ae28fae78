"""A model of a person's marking, and its file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from mocapsum_core.learning.calibration import PRIOR_SIGMAS, Calibration
from mocapsum_core.learning.familiarity import Familiarity
from mocapsum_core.learning.lessons import EVERYONE, Category
from mocapsum_core.learning.mirroring import NO_MIRROR
from mocapsum_core.learning.network import Weights, layer_shapes, output_count
from mocapsum_core.learning.order import Order
from mocapsum_core.learning.predictor import Predictor
from mocapsum_core.learning.quality import Quality
from mocapsum_core.learning.verification import Prototypes, path_shape
from mocapsum_core.patterns import layout as layouts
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
from mocapsum_core.project.model import Kind, Provenance
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.shown import Shown, public_method

FORMAT_VERSION = 1
HEADER = "mocapsum_marking"
MOST_NETWORKS = 16


class Example(msgspec.Struct, frozen=True):
    """One of the annotator's own items, on the rows of the take of that name."""

    label: str
    take: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False, repr=False)
class MarkingModel(Shown):
    """A person's marking, which `classify` applies to other takes. It comes from `learn` or `load_model`.

    Attributes
    ----------
    kind : {"marks", "segments"}
    labels : tuple of str
    quality : Quality
        How it did on the annotated takes that it left out: see its `verdict` and `tables()`.
    threshold : float
        The least confidence of a suggestion that stands.
    warnings : tuple of str
        The points, marks or segments that it had to do without.
    left_out : dict
        By name, why a lesson could not be used.
    """

    categories: tuple[Category, ...]
    predictor: Predictor
    calibration: Calibration
    threshold: float
    quality: Quality
    examples: tuple[Example, ...]
    provenance: Provenance
    warnings: tuple[str, ...]
    left_out: dict[str, str]

    def __repr__(self) -> str:
        return f"MarkingModel(kind={self.kind!r}, labels={len(self.labels)})"

    @property
    def kind(self) -> Kind:
        return self.predictor.kind

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(category.label for category in self.categories))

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
        Output(Path(path), "marking model", inputs=tuple(inputs), force=force).write_with(self.write)

    def write(self, scratch: Path) -> None:
        """Fill the scratch file of an `Output`."""
        predictor, layout = self.predictor, self.predictor.layout
        header = _Header(
            format_version=FORMAT_VERSION,
            kind=self.kind,
            categories=self.categories,
            capture=layout.kind,
            roster=layout.roster,
            in_2d=layout.in_2d,
            networks=len(predictor.networks),
            threshold=self.threshold,
            least_likeness=self.calibration.least_likeness,
            quality=self.quality,
            examples=self.examples,
            provenance=self.provenance,
            warnings=self.warnings,
            left_out=self.left_out,
        )
        arrays = layout_arrays(layout) | example_arrays(predictor.familiarity.examples)
        arrays |= {
            "usual_unlikeness": predictor.familiarity.usual,
            "order_costs": predictor.order.costs,
            "order_soonest": predictor.order.soonest,
            "order_scales": predictor.order.scales,
            "prototype_paths": predictor.prototypes.paths,
            "prototype_categories": predictor.prototypes.categories,
            "mirror_images": predictor.prototypes.mirror_images,
            "calibration": self.calibration.weights,
        }
        for number, network in enumerate(predictor.networks):
            for layer, weights in network.items():
                arrays |= dict(zip(_array_names(number, layer), weights, strict=True))
        write_model(scratch, HEADER, header, arrays)


class _Header(msgspec.Struct):
    format_version: int
    kind: Kind
    categories: Annotated[tuple[Category, ...], msgspec.Meta(min_length=1)]
    capture: layouts.Kind
    roster: layouts.Roster
    in_2d: bool
    networks: Annotated[int, msgspec.Meta(ge=1, le=MOST_NETWORKS)]
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)]
    least_likeness: float
    quality: Quality
    examples: tuple[Example, ...]
    provenance: Provenance
    warnings: tuple[str, ...]
    left_out: dict[str, str]


def read_marking_model(path: Path) -> MarkingModel:
    return read_model(path, HEADER, FORMAT_VERSION, _assembled)


def _assembled(text: bytes, arrays: Arrays) -> MarkingModel:
    header = msgspec.json.decode(text, type=_Header)
    layout = stored_layout(header.capture, header.roster, header.in_2d, arrays)
    count = len(header.categories)
    require(all(EVERYONE <= each.dancer < len(header.roster) for each in header.categories), "its labels")
    require(len(header.quality.labels) == count, "its scores")
    shapes = {
        "usual_unlikeness": (count,),
        "order_costs": (count + 1, count + 1),
        "order_soonest": (count, count),
        "order_scales": (count,),
        "calibration": (len(PRIOR_SIGMAS) + count,),
    }
    require_shapes(arrays, shapes)
    require(arrays["order_scales"].min() > 0, "order_scales")
    order = Order(arrays["order_costs"], arrays["order_soonest"], arrays["order_scales"])
    familiarity = Familiarity(stored_examples(arrays, count), arrays["usual_unlikeness"])
    layers = layer_shapes(layout.channel_count, output_count(count, header.kind == "marks"))
    networks = tuple(_stored_network(arrays, number, layers) for number in range(header.networks))
    return MarkingModel(
        categories=header.categories,
        predictor=Predictor(
            header.kind, layout, networks, order, familiarity, _stored_prototypes(arrays, layout, count)
        ),
        calibration=Calibration(arrays["calibration"], header.least_likeness),
        threshold=header.threshold,
        quality=header.quality,
        examples=header.examples,
        provenance=header.provenance,
        warnings=header.warnings,
        left_out=header.left_out,
    )


def _stored_prototypes(arrays: Arrays, layout: layouts.ChannelLayout, count: int) -> Prototypes:
    categories, images = arrays["prototype_categories"], arrays["mirror_images"]
    shapes = {
        "prototype_paths": (categories.size, *path_shape(layout)),
        "prototype_categories": (categories.size,),
        "mirror_images": (count,),
    }
    require_shapes(arrays, shapes)
    require(categories.dtype.kind == "i" and np.isin(categories, range(count)).all(), "prototype_categories")
    require(np.isin(images, [NO_MIRROR, *range(count)]).all(), "mirror_images")
    return Prototypes(arrays["prototype_paths"].astype(np.float32), categories, images)


def _stored_network(arrays: Arrays, number: int, layers: dict[str, tuple[int, int]]) -> Weights:
    network = {}
    for layer, shape in layers.items():
        matrix, bias = _array_names(number, layer)
        require_shapes(arrays, {matrix: shape, bias: shape[1:]})
        network[layer] = (arrays[matrix].astype(np.float32), arrays[bias].astype(np.float32))
    return network


def _array_names(network: int, layer: str) -> tuple[str, str]:
    return f"network{network}_{layer}_matrix", f"network{network}_{layer}_bias"
