"""A `.glb` file in the making: its nodes, meshes and one animation, and the numbers that they refer to."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.motion.keys import Keys
from mocapsum_core.readers.gltf_document import (
    CHUNK_START,
    COMPONENTS,
    GENERATOR,
    GLB_START,
    WIDTHS,
    Accessor,
    Animation,
    Asset,
    Buffer,
    Channel,
    Document,
    Node,
    Sampler,
    Scene,
    TakeNotes,
    Target,
    View,
)
from mocapsum_core.util.arrays import Array
from mocapsum_core.version import __version__

MAX_BYTES = 2**32 - 1
_COMPONENT_OF = {np.dtype(dtype): code for code, dtype in COMPONENTS.items()}
_TYPE_OF = {width: name for name, width in WIDTHS.items()}
_VERTICES, _INDICES = 34962, 34963


class Surface(NamedTuple):
    vertices: Array
    normals: Array
    triangles: Array
    joints: Array | None = None
    """(vertices,): the joint that carries each, in a skinned mesh."""


class Glb:
    def __init__(self, name: str, keys: Keys) -> None:
        self.keys = keys
        self._scene = Scene(name)
        self._animation = Animation(name)
        self.document = Document(
            asset=Asset("2.0", f"{GENERATOR} {__version__}"),
            scene=0,
            scenes=[self._scene],
            animations=[self._animation],
        )
        self._arrays: list[Array] = []
        self._size = 0
        self._times: dict[bytes, int] = {}
        self._materials: dict[str, int] = {}

    def node(self, node: Node, parent: int | None = None) -> int:
        nodes = self.document.nodes
        (self._scene.nodes if parent is None else nodes[parent].children).append(len(nodes))
        nodes.append(node)
        return len(nodes) - 1

    def numbers(
        self, values: Array, dtype: str = "<f4", target: int | None = None, bounds: bool = False
    ) -> int:
        """An accessor for (count, width) `values`, each of whose rows fills a multiple of four bytes."""
        values = np.ascontiguousarray(values, dtype)
        views, accessors = self.document.buffer_views, self.document.accessors
        accessor = Accessor(_COMPONENT_OF[values.dtype], len(values), _TYPE_OF[values.shape[1]], len(views))
        if bounds:
            accessor.min, accessor.max = values.min(axis=0).tolist(), values.max(axis=0).tolist()
        accessors.append(accessor)
        views.append(View(0, values.nbytes, self._size, target=target))
        self._arrays.append(values)
        self._size += values.nbytes
        _check_size(self._size)
        return len(accessors) - 1

    def animate(
        self, node: int, path: str, rows: Array, values: Array, kind: Literal["LINEAR", "STEP"] = "LINEAR"
    ) -> None:
        """Give the node's property `path` these (rows, width) `values`, at the times of the take's `rows`."""
        samplers = self._animation.samplers
        self._animation.channels.append(Channel(len(samplers), Target(path, node)))
        samplers.append(Sampler(self._times_of(rows), self.numbers(values), kind))

    def show_only(self, node: int, stretches: Array) -> None:
        """Scale it to nothing outside these (start, stop) rows, which do not touch: glTF has no gaps."""
        start, stop = self.keys.start, self.keys.stop
        edges = stretches.ravel()
        rows = np.r_[start, edges[(edges > start) & (edges < stop)]]
        is_shown = np.asarray(edges.searchsorted(rows, "right") % 2)
        if not is_shown.all():
            self.animate(node, "scale", rows, np.repeat(is_shown[:, None], 3, axis=1), "STEP")

    def mesh(self, name: str, surfaces: Iterable[tuple[str, Surface]]) -> int:
        """A mesh of surfaces, each after its colour."""
        primitives = [self._primitive(colour, surface) for colour, surface in surfaces]
        self.document.meshes.append({"name": name, "primitives": primitives})
        return len(self.document.meshes) - 1

    def write(self, path: Path, notes: TakeNotes) -> None:
        self._scene.extras = notes
        self.document.buffers = [Buffer(byte_length=self._size)]
        text = msgspec.json.encode(self.document)
        text += b" " * (-len(text) % 4)
        size = GLB_START.size + len(text) + CHUNK_START.size + self._size
        _check_size(size)
        with path.open("wb") as file:
            file.write(GLB_START.pack(b"glTF", 2, size, len(text), b"JSON") + text)
            file.write(CHUNK_START.pack(self._size, b"BIN\0"))
            file.writelines(values.data for values in self._arrays)

    def _times_of(self, rows: Array) -> int:
        """Most channels have the same times, and share them."""
        times = self.keys.seconds(rows).astype(np.float32)
        if (key := times.tobytes()) not in self._times:
            if (np.diff(times) <= 0).any():
                raise MocapError("glTF's times are too coarse for so long and fast a take: export a range.")
            self._times[key] = self.numbers(times[:, None], bounds=True)
        return self._times[key]

    def _primitive(self, colour: str, surface: Surface) -> dict[str, Any]:
        attributes = {
            "POSITION": self.numbers(surface.vertices, target=_VERTICES, bounds=True),
            "NORMAL": self.numbers(surface.normals, target=_VERTICES),
        }
        if surface.joints is not None:
            first_of_four = np.tile((1, 0, 0, 0), (len(surface.joints), 1))
            attributes["JOINTS_0"] = self.numbers(surface.joints[:, None] * first_of_four, "<u2", _VERTICES)
            attributes["WEIGHTS_0"] = self.numbers(first_of_four, target=_VERTICES)
        indices = self.numbers(surface.triangles.reshape(-1, 1), "<u4", _INDICES)
        return {"attributes": attributes, "indices": indices, "material": self._material(colour)}

    def _material(self, colour: str) -> int:
        if colour not in self._materials:
            self._materials[colour] = len(self._materials)
            matt = {"baseColorFactor": [*_linear(colour), 1], "metallicFactor": 0, "roughnessFactor": 0.7}
            self.document.materials.append({"name": colour, "pbrMetallicRoughness": matt})
        return self._materials[colour]


def _linear(colour: str) -> list[float]:
    """sRGB's #rrggbb in the linear light that glTF asks for."""
    shares = [value / 255 for value in bytes.fromhex(colour[1:])]
    return [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise MocapError(
            "This animation is over the 4 GB that a .glb file holds: export a range, or key poses."
        )
