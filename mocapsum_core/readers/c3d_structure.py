"""The header and the parameter section of a C3D file, read and written in the file's own number format.

The libraries decode the frames, but their public interfaces cannot do this part:

- Neither adds events to a file and leaves the rest as it was. Both write the whole file anew, in Intel's
  number format alone, from the parts that they understand.
- Neither gives the parameters of every real file. The `c3d` package refuses a file whose header and
  parameters disagree. ezc3d decodes all the frames first, and on some files it ends the process.
"""

import io
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import BinaryIO, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mocapsum_core.util.arrays import Array
from mocapsum_core.util.text import encoding_of

BLOCK_BYTES = 512
MAX_WORD = 0xFFFF
MAX_ENTRIES = 255
"""A dimension is one byte, so a longer list goes on in NAME2, NAME3 and so on."""
MAX_PARAMETER_BLOCKS = 255
TEXT, BYTE, INTEGER, FLOAT = -1, 1, 2, 4
"""The types of parameter. Without its sign, each is the size of one value."""

_KEY = 0x50
_MAX_RECORD_BYTES = 0x7FFF
_MAX_GROUP_ID = 127
_MAX_PARTS = MAX_WORD // MAX_ENTRIES
_HEADER_FIELDS = "BB5H4sHH4s"
Entries = TypeVar("Entries", Array, Sequence[bytes])


class Processor(IntEnum):
    """How a file stores numbers."""

    INTEL = 84
    DEC = 85
    MIPS = 86

    @property
    def byte_order(self) -> str:
        return ">" if self is Processor.MIPS else "<"

    def decode(self, content: bytes, kind: int) -> Array:
        if self is Processor.DEC and kind == FLOAT:
            fourfold: Array = np.frombuffer(_swap_words(content), "<f4").astype(float)
            return fourfold / 4
        return np.frombuffer(content, self._dtype(kind)).astype(float)

    def encode(self, values: ArrayLike, kind: int) -> bytes:
        if self is Processor.DEC and kind == FLOAT:
            # Adding zero turns -0.0, which DEC reserves, into 0.0.
            return _swap_words((np.asarray(values) * 4 + 0.0).astype("<f4").tobytes())
        return np.asarray(values).astype(self._dtype(kind)).tobytes()

    def _dtype(self, kind: int) -> str:
        return self.byte_order + {BYTE: "u1", INTEGER: "i2", FLOAT: "f4"}[kind]


def _swap_words(content: bytes) -> bytes:
    """A DEC float is an IEEE float of four times its value, with its two 16-bit words exchanged."""
    return np.frombuffer(content, "<u2").reshape(-1, 2)[:, ::-1].tobytes()


@dataclass(frozen=True, kw_only=True)
class Header:
    """The fields that open the first block. Blocks are numbered from 1."""

    parameter_block: int = 2
    point_count: int
    analog_count: int = 0
    """In each frame, over all channels."""
    first_frame: int
    last_frame: int
    max_gap: int = 0
    scale: float
    """Negative where the data are floats."""
    data_block: int
    analog_per_frame: int = 0
    rate: float

    @classmethod
    def decode(cls, block: bytes, processor: Processor) -> "Header":
        fields = struct.unpack_from(processor.byte_order + _HEADER_FIELDS, block)
        parameter_block, _, points, analogs, first, last, gap, scale, data_block, samples, rate = fields
        return cls(
            parameter_block=parameter_block,
            point_count=points,
            analog_count=analogs,
            first_frame=first,
            last_frame=last,
            max_gap=gap,
            scale=float(processor.decode(scale, FLOAT)[0]),
            data_block=data_block,
            analog_per_frame=samples,
            rate=float(processor.decode(rate, FLOAT)[0]),
        )

    def encode(self, processor: Processor) -> bytes:
        """A whole block."""
        fields = struct.pack(
            processor.byte_order + _HEADER_FIELDS,
            self.parameter_block,
            _KEY,
            self.point_count,
            self.analog_count,
            self.first_frame,
            self.last_frame,
            self.max_gap,
            processor.encode(self.scale, FLOAT),
            self.data_block,
            self.analog_per_frame,
            processor.encode(self.rate, FLOAT),
        )
        return fields.ljust(BLOCK_BYTES, b"\0")


@dataclass(frozen=True)
class ParameterRecord:
    """A group or a parameter, as it is stored."""

    group_id: int
    """Negative for the group itself, and positive for its parameters."""
    name: bytes
    kind: int = 0
    dimensions: tuple[int, ...] = ()
    content: bytes = b""
    description: bytes = b""
    locked: bool = False


class ParametersTooLarge(Exception):
    """They need more room than the format has."""


@dataclass
class Parameters:
    """The parameter section. Parameters are named as `GROUP:NAME`."""

    processor: Processor = Processor.INTEL
    records: list[ParameterRecord] = field(default_factory=list)
    reserved: bytes = bytes([1, _KEY])

    def __contains__(self, name: str) -> bool:
        return self._place(name) is not None

    def raw_texts(self, name: str) -> list[bytes]:
        texts = []
        for record in self._continued(name):
            if record.kind == TEXT:
                width = record.dimensions[0] if record.dimensions else 1
                entries = math.prod(record.dimensions[1:])
                # Texts of no width take no room, so a damaged file could claim any number of them.
                for entry in range(entries if width else min(entries, MAX_ENTRIES)):
                    texts.append(record.content[entry * width : (entry + 1) * width].strip(b" \0"))
        return texts

    def texts(self, name: str) -> list[str]:
        return decode_texts(self.raw_texts(name))

    def numbers(self, name: str) -> Array:
        records = [record for record in self._continued(name) if record.kind in (BYTE, INTEGER, FLOAT)]
        return np.concatenate([[], *(self.processor.decode(each.content, each.kind) for each in records)])

    def number(self, name: str) -> float:
        """0 where it is absent."""
        values = self.numbers(name)
        return float(values[0]) if len(values) and np.isfinite(values[0]) else 0.0

    def set_number(self, name: str, value: float, kind: int) -> None:
        self._set(name, [(kind, (), self.processor.encode(value, kind))])

    def set_numbers(self, name: str, values: ArrayLike, kind: int) -> None:
        """An entry is a number, or a row of numbers."""
        parts = _in_parts(np.asarray(values))
        self._set(name, [(kind, part.shape[::-1], self.processor.encode(part, kind)) for part in parts])

    def set_text(self, name: str, text: bytes) -> None:
        self._set(name, [(TEXT, (len(text),), text)])

    def set_texts(self, name: str, texts: Sequence[bytes]) -> None:
        values = []
        for part in _in_parts(texts):
            width = max([1, *map(len, part)])
            values.append((TEXT, (width, len(part)), b"".join(text.ljust(width) for text in part)))
        self._set(name, values)

    def encode(self, least_blocks: int = 1) -> bytes:
        """Whole blocks. Raises `ParametersTooLarge`."""
        # A record without a name ends the section.
        records = b"".join(map(self._encode_record, self.records)) + bytes(2)
        blocks = max(math.ceil((4 + len(records)) / BLOCK_BYTES), least_blocks)
        if blocks > MAX_PARAMETER_BLOCKS:
            raise ParametersTooLarge
        section = self.reserved + bytes([blocks, self.processor]) + records
        return section.ljust(blocks * BLOCK_BYTES, b"\0")

    def _encode_record(self, record: ParameterRecord) -> bytes:
        if len(record.content) > _MAX_RECORD_BYTES or max(record.dimensions, default=0) > MAX_ENTRIES:
            raise ParametersTooLarge
        body = bytes([len(record.description)]) + record.description
        if record.group_id > 0:
            shape = struct.pack("bB", record.kind, len(record.dimensions)) + bytes(record.dimensions)
            body = shape + record.content + body
        name_length = -len(record.name) if record.locked else len(record.name)
        offset = struct.pack(self.processor.byte_order + "H", 2 + len(body))
        return struct.pack("bb", name_length, record.group_id) + record.name + offset + body

    def _group_id(self, group: str) -> int | None:
        groups = (record for record in self.records if record.group_id < 0)
        return next((-record.group_id for record in groups if record.name.upper() == group.encode()), None)

    def _place(self, name: str) -> int | None:
        """Of a parameter that is given twice, the later one counts."""
        group, parameter = name.split(":")
        wanted = self._group_id(group), parameter.encode()
        places = [
            place
            for place, record in enumerate(self.records)
            if (record.group_id, record.name.upper()) == wanted
        ]
        return places[-1] if places else None

    def _continued(self, name: str) -> list[ParameterRecord]:
        records = []
        for number in range(1, _MAX_PARTS + 1):
            place = self._place(_part_name(name, number))
            if place is None:
                break
            records.append(self.records[place])
        return records

    def _set(self, name: str, parts: Sequence[tuple[int, tuple[int, ...], bytes]]) -> None:
        """Each part is a type, dimensions and content. What exists keeps its place and description."""
        group, parameter = name.split(":")
        group_id = self._group_id(group) or self._add_group(group)
        for left_over in self._continued(name)[len(parts) :]:
            self.records.remove(left_over)
        for number, (kind, dimensions, content) in enumerate(parts, 1):
            place = self._place(_part_name(name, number))
            if place is None:
                place = len(self.records)
                self.records.append(ParameterRecord(group_id, _part_name(parameter, number).encode()))
            old = self.records[place]
            self.records[place] = replace(old, kind=kind, dimensions=dimensions, content=content)

    def _add_group(self, group: str) -> int:
        group_id = max((abs(record.group_id) for record in self.records), default=0) + 1
        if group_id > _MAX_GROUP_ID:
            raise ParametersTooLarge
        self.records.append(ParameterRecord(-group_id, group.encode()))
        return group_id


def _part_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name}{number}"


def _in_parts(entries: Entries) -> list[Entries]:
    """An empty list is still one parameter."""
    return [entries[start : start + MAX_ENTRIES] for start in range(0, max(len(entries), 1), MAX_ENTRIES)]


def decode_texts(texts: Sequence[bytes]) -> list[str]:
    """C3D names no encoding. One name is too short to show it, so they are judged together."""
    together = b" ".join(text for text in texts if not text.isascii())
    encoding = (together and encoding_of(together)) or "ascii"
    return [text.decode("ascii" if text.isascii() else encoding, "replace") for text in texts]


@dataclass(frozen=True)
class C3dStructure:
    """All of a file but its frames."""

    first_block: bytes
    header: Header
    parameters: Parameters
    parameter_blocks: int
    """The room that the parameters have, which files often misstate."""
    is_whole: bool
    """False if the parameters break off; those before the damage are kept."""

    @property
    def data_start(self) -> int:
        return (self.header.data_block - 1) * BLOCK_BYTES


def read_structure(file: BinaryIO) -> C3dStructure:
    """Raises `ValueError` if it is no C3D file."""
    first_block = file.read(BLOCK_BYTES)
    if len(first_block) < BLOCK_BYTES or first_block[1] != _KEY or first_block[0] < 2:
        raise ValueError("no C3D header")
    file.seek((first_block[0] - 1) * BLOCK_BYTES)
    section = file.read(MAX_PARAMETER_BLOCKS * BLOCK_BYTES)
    if len(section) < 4:
        raise ValueError("no parameter section")
    # Some writers leave the processor out.
    processor = Processor(section[3]) if section[3] in list(Processor) else Processor.INTEL
    header = Header.decode(first_block, processor)
    if header.data_block > header.parameter_block:
        section = section[: (header.data_block - header.parameter_block) * BLOCK_BYTES]
    records, end, is_whole = _read_records(section, processor)
    used_bytes = min(max(end, section[2] * BLOCK_BYTES), len(section))
    parameters = Parameters(processor, records, section[:2])
    return C3dStructure(first_block, header, parameters, math.ceil(used_bytes / BLOCK_BYTES), is_whole)


def _read_records(section: bytes, processor: Processor) -> tuple[list[ParameterRecord], int, bool]:
    """The records, where they end, and whether they end as they should."""
    records: list[ParameterRecord] = []
    start = 4
    while start + 2 <= len(section) and section[start] and section[start + 1]:
        try:
            record, following, end = _read_record(section, start, processor)
        except ValueError:
            return records, start, False
        records.append(record)
        if following is None:
            return records, end, True
        # Some converters leave the last offset in the wrong byte order.
        start = following if following <= len(section) else end
    return records, start, True


def _read_record(section: bytes, start: int, processor: Processor) -> tuple[ParameterRecord, int | None, int]:
    """The record, where it says that the next one starts (None for the last), and where it ends."""
    stream = io.BytesIO(section)
    stream.seek(start)

    def take(size: int) -> bytes:
        if size > len(section) - stream.tell():
            raise ValueError("the parameters break off")
        return stream.read(size)

    name_length, group_id = struct.unpack("bb", take(2))
    record = ParameterRecord(group_id, take(abs(name_length)), locked=name_length < 0)
    offset_start = stream.tell()
    (offset,) = struct.unpack(processor.byte_order + "H", take(2))
    if group_id > 0:
        kind, rank = struct.unpack("bB", take(2))
        dimensions = tuple(take(rank))
        content = take(abs(kind) * math.prod(dimensions))
        record = replace(record, kind=kind, dimensions=dimensions, content=content)
    record = replace(record, description=stream.read(take(1)[0]))
    return record, offset_start + offset if offset else None, stream.tell()
