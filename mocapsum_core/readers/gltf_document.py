"""The parts of a glTF 2.0 file that are read or written, and the numbers in its buffers."""

import base64
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote

import msgspec
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, RATES, check_growth
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.text import open_text

MAX_JSON_BYTES = 256 * 2**20
GLB_START = struct.Struct("<4sIII4s")
CHUNK_START = struct.Struct("<I4s")
COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
GENERATOR = "mocapsum"
LABEL_EXTRA = "mocapsum_label"
"""Among the extras of a node that stands for a label, and is no point."""
Index = Annotated[int, msgspec.Meta(ge=0, le=2**40)]


class _Part(msgspec.Struct, rename="camel", omit_defaults=True):
    pass


class Node(_Part):
    name: str = ""
    children: list[Index] = []
    matrix: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)] | None = None
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)
    camera: Index | None = None
    mesh: Index | None = None
    skin: Index | None = None
    extras: Any = None


class Skin(_Part):
    joints: list[Index] = []
    inverse_bind_matrices: Index | None = None


class Target(_Part):
    path: str
    node: Index | None = None


class Channel(_Part):
    sampler: Index
    target: Target


class Sampler(_Part, omit_defaults=False):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(_Part):
    name: str = ""
    channels: list[Channel] = []
    samplers: list[Sampler] = []


class _SparsePart(_Part):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: int = 0


class _Sparse(_Part):
    count: Index
    indices: _SparsePart
    values: _SparsePart


class Accessor(_Part):
    component_type: int
    count: Index
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: _Sparse | None = None
    min: Any = None
    max: Any = None


class View(_Part):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0
    extensions: dict[str, Any] = {}
    target: int | None = None


class Buffer(_Part):
    uri: str | None = None
    byte_length: Index = 0


class Asset(_Part):
    version: Any = None
    generator: str = ""


class Scene(_Part):
    name: str = ""
    nodes: list[Index] = []
    extras: Any = None


class LabelNote(msgspec.Struct, omit_defaults=True):
    """A mark, or with an end a segment, in the seconds of the animation."""

    label: str
    name: str
    lane: str
    dancer: str
    start: Annotated[float, msgspec.Meta(ge=0, le=1e9)]
    end: float | None = None


class TakeNotes(msgspec.Struct):
    """What glTF has no place for. A file that mocapsum wrote has these as its scene's extras."""

    frame_rate: Annotated[float, msgspec.Meta(ge=RATES[0], le=RATES[1])]
    first_frame: Annotated[int, msgspec.Meta(ge=-MAX_FRAME_NUMBER, le=MAX_FRAME_NUMBER)]
    labels: list[LabelNote]


class Document(_Part):
    asset: Asset | None = None
    scene: Index | None = None
    scenes: list[Scene] = []
    meshes: list[Any] = []
    materials: list[Any] = []
    nodes: list[Node] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
    accessors: list[Accessor] = []
    buffer_views: list[View] = []
    buffers: list[Buffer] = []


@dataclass(frozen=True)
class _Stretch:
    """Where a buffer lies in a file."""

    path: Path
    start: int
    size: int


class Gltf:
    """A file whose parts refer to ones that are not there raises `LookupError` or `ValueError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text, self._binary_chunk = _split(path)
        try:
            self.document = msgspec.json.decode(text, type=Document, strict=False)
        except (ValueError, RecursionError) as error:
            raise MocapError(f"{path.name} is not a whole glTF 2.0 file ({str(error)[:100]}).") from error
        self._buffers: dict[int, bytes | _Stretch] = {}
        self._accessors: dict[int, Array] = {}
        self._numbers_read = 0
        self._largest_file = path

    def files_beside(self) -> list[Path]:
        uris = [each.uri for each in self.document.buffers if each.uri and not each.uri.startswith("data:")]
        return [self._file(uri) for uri in uris]

    def take_notes(self) -> TakeNotes | None:
        """None unless mocapsum wrote the file. Another program may keep the notes, and change the motion."""
        asset = self.document.asset
        if asset is None or not asset.generator.startswith(GENERATOR):
            return None
        return msgspec.convert(self.document.scenes[0].extras, TakeNotes)

    def check_growth(self, values: float) -> None:
        check_growth(self._largest_file, values)

    def numbers(self, index: int) -> Array:
        """An accessor's (count, width) float32."""
        if index not in self._accessors:
            self._accessors[index] = self._read_accessor(self.document.accessors[index])
        return self._accessors[index]

    def _read_accessor(self, accessor: Accessor) -> Array:
        dtype = np.dtype(COMPONENTS[accessor.component_type])
        shape = (accessor.count, WIDTHS[accessor.type])
        if accessor.buffer_view is not None:
            self._buffer(self.document.buffer_views[accessor.buffer_view])
        self._numbers_read += shape[0] * shape[1]
        self.check_growth(self._numbers_read)
        values = np.zeros(shape, np.float32)
        if accessor.buffer_view is not None:
            values[:] = self._elements(accessor.buffer_view, accessor.byte_offset, shape, dtype)
        if sparse := accessor.sparse:
            index_type = np.dtype(COMPONENTS[sparse.indices.component_type])
            rows = self._elements(
                sparse.indices.buffer_view, sparse.indices.byte_offset, (sparse.count, 1), index_type
            )
            values[rows[:, 0]] = self._elements(
                sparse.values.buffer_view, sparse.values.byte_offset, (sparse.count, shape[1]), dtype
            )
        if accessor.normalized and dtype.kind != "f":
            return np.maximum(values / np.iinfo(dtype).max, -1)
        return values

    def _elements(self, view_index: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any]) -> Array:
        view = self.document.buffer_views[view_index]
        element = shape[1] * dtype.itemsize
        stride = view.byte_stride or element
        size = stride * (shape[0] - 1) + element
        start = view.byte_offset + offset
        buffer = self._buffer(view)
        available = len(buffer) if isinstance(buffer, bytes) else buffer.size
        if not shape[0] or stride < element or offset + size > view.byte_length or start + size > available:
            raise ValueError("an accessor does not fit its buffer")
        if isinstance(buffer, bytes):
            content = buffer[start : start + size]
        else:
            with buffer.path.open("rb") as file:
                file.seek(buffer.start + start)
                content = file.read(size)
        return np.ndarray(shape, dtype, content, strides=(stride, dtype.itemsize))

    def _buffer(self, view: View) -> bytes | _Stretch:
        if any("meshopt" in name for name in view.extensions):
            raise MocapError(f"{self.path.name} is compressed with meshopt: export it without compression.")
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._find(self.document.buffers[view.buffer].uri)
        return self._buffers[view.buffer]

    def _find(self, uri: str | None) -> bytes | _Stretch:
        if uri is None:
            return self._binary_chunk
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        file = self._file(uri)
        self._largest_file = max(self._largest_file, file, key=lambda path: path.stat().st_size)
        return _Stretch(file, 0, file.stat().st_size)

    def _file(self, uri: str) -> Path:
        name = unquote(uri).replace("\\", "/")
        folder = self.path.parent
        # The name is judged first, since merely looking at a network path would reach for it.
        is_plain = not (name.startswith("/") or ":" in name or "\0" in name or ".." in name.split("/"))
        if not (is_plain and (folder / name).resolve().is_relative_to(folder.resolve())):
            raise MocapError(
                f"{self.path.name} keeps its motion outside its own folder, where it is not fetched: "
                "export it as one .glb file."
            )
        if not (folder / name).is_file():
            raise MocapError(f"{self.path.name} needs the file {name[:100]} beside it.")
        return folder / name


def _split(path: Path) -> tuple[bytes | str, _Stretch]:
    """The JSON, and the binary chunk, which is empty unless this is a `.glb` file."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(GLB_START.size)
        if len(start) < GLB_START.size or not start.startswith(b"glTF"):
            _check_json_size(path, size)
            with open_text(path) as text:
                return text.read(), _Stretch(path, 0, 0)
        _, version, _, length, kind = GLB_START.unpack(start)
        if version != 2 or kind != b"JSON":
            raise MocapError(f"{path.name} is not glTF 2.0: export it again as that version.")
        _check_json_size(path, length)
        content = file.read(length)
        length, kind = CHUNK_START.unpack(file.read(CHUNK_START.size).ljust(CHUNK_START.size))
        return content, _Stretch(
            path, file.tell(), min(length, size - file.tell()) if kind == b"BIN\0" else 0
        )


def _check_json_size(path: Path, size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise MocapError(
            f"{path.name} has more than the limit of {MAX_JSON_BYTES // 2**20} MB of JSON: export it as .glb."
        )
