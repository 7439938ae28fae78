"""What the files of all models share: an `.npz` of plain, checked arrays with a JSON header."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.patterns.examples import Examples
from mocapsum_core.patterns.layout import ChannelLayout, Kind, Roster
from mocapsum_core.patterns.movement import LAGS, MovementSpace
from mocapsum_core.util.archives import holds_array, read_arrays, write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.format_versions import checked_version

LARGEST_BYTES = 200_000_000

Arrays = Mapping[str, Array]
Model = TypeVar("Model")


def write_model(scratch: Path, header_name: str, header: msgspec.Struct, arrays: Arrays) -> None:
    text = np.frombuffer(msgspec.json.encode(header), np.uint8)
    write_arrays(scratch, {header_name: text, **arrays}, packed=True)


def read_model(
    path: Path, header_name: str, newest: int, assemble: Callable[[bytes, Arrays], Model]
) -> Model:
    """`assemble` gets the header's text and the arrays, and raises `ValueError` for what does not fit."""
    try:
        if not holds_array(path, header_name):
            raise MocapError(
                f"{path.name} is not a model; `study fit` and `discover --save-model` write one."
            )
        arrays = read_arrays(path, LARGEST_BYTES)
        text = arrays.pop(header_name).tobytes()
        checked_version(text, newest, path.name)
        for name, values in arrays.items():
            require(values.dtype.kind in "fiu" and np.isfinite(values).all(), name)
        return assemble(text, arrays)
    except OSError as error:
        raise MocapError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except KeyError as error:
        raise MocapError(f"The model {path.name} is damaged: it lacks {error.args[0]}.") from error
    except (ValueError, IndexError, MemoryError, RecursionError) as error:
        raise MocapError(f"The model {path.name} is damaged: {str(error).rstrip('.')}.") from error


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def require_shapes(arrays: Arrays, shapes: Mapping[str, tuple[int, ...]]) -> None:
    for name, shape in shapes.items():
        require(arrays[name].shape == shape, name)


def layout_arrays(layout: ChannelLayout) -> dict[str, Array]:
    return {"channel_mean": layout.mean, "channel_covariance": layout.covariance}


def stored_layout(kind: Kind, roster: Roster, in_2d: bool, arrays: Arrays) -> ChannelLayout:
    layout = ChannelLayout(kind, roster, arrays["channel_mean"], arrays["channel_covariance"], in_2d)
    require(roster and all(members for _, members in roster), "its points")
    channels = layout.channel_count
    require_shapes(arrays, {"channel_mean": (channels,), "channel_covariance": (channels, channels)})
    require(np.diagonal(layout.covariance).min() >= 0, "channel_covariance")
    return layout


def example_arrays(examples: Examples) -> dict[str, Array]:
    return {
        "movement_axes": examples.space.axes,
        "movement_stillness": np.array(examples.space.stillness),
        "example_vectors": examples.vectors,
        "example_places": examples.places,
        "example_states": examples.states,
        "example_variation": examples.variation,
    }


def stored_examples(arrays: Arrays, state_count: int) -> Examples:
    axes, stillness = arrays["movement_axes"], arrays["movement_stillness"]
    vectors, states = arrays["example_vectors"], arrays["example_states"]
    places, variation = arrays["example_places"], arrays["example_variation"]
    require(axes.ndim == 2 and axes.size and len(axes) == len(arrays["channel_mean"]), "movement_axes")
    require(stillness.shape == () and stillness > 0, "movement_stillness")
    require(vectors.size and vectors.shape[1:] == (len(LAGS) + 1, axes.shape[1]), "example_vectors")
    require(states.shape == places.shape == variation.shape == vectors.shape[:1], "its examples")
    require(states.dtype.kind == "i" and np.isin(states, range(state_count)).all(), "example_states")
    space = MovementSpace(axes.astype(np.float32), float(stillness))
    return Examples(space, vectors.astype(np.float32), places, states, variation)
