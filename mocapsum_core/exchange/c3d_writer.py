"""Some frames of a take as C3D.

ezc3d writes the header and the parameters, around one frame. It holds the GIL, needs fifteen times the
memory of its data and miscounts past 65,535 frames, so the frames are then written here, as plain floats.
"""

import re
import struct
import tempfile
from pathlib import Path
from typing import Any

import ezc3d
import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.borrowed import ORIGINAL_FRAMES
from mocapsum_core.exchange.excerpts import Excerpt, point_labels
from mocapsum_core.figures.plain import one_line
from mocapsum_core.progress import Progress

MAX_EVENTS = 255
"""A parameter's dimensions are single bytes."""
MAX_LABEL_BYTES = 100
"""255 labels must fit the 32,767 bytes that a parameter may take."""
BLOCK = 512
MAX_WORD = 0xFFFF

# A locked parameter's name has a negative length. Then: group, name, offset, type 2 (int16), no dimensions.
_FRAME_COUNT = re.compile(rb"[\x06\xfa].FRAMES..\x02\x00", re.DOTALL)


def write_c3d(path: Path, excerpt: Excerpt, progress: Progress) -> None:
    """In millimetres on the take's own axes. Where frames lose their numbers, a parameter keeps them."""
    count = excerpt.values.shape[1]
    with path.open("wb") as file:
        file.write(_head(excerpt))
        for rows in excerpt.pieces(4 * count, progress, size=2_000_000):
            points = np.zeros((len(rows), count, 4), "<f4")
            points[..., :3] = 1000 * excerpt.values[rows]
            points[~np.isfinite(points).all(axis=2)] = (0, 0, 0, -1)  # a negative residual is a gap
            file.write(points.data)
        file.write(bytes(-file.tell() % BLOCK))


def _head(excerpt: Excerpt) -> bytearray:
    # C3D numbers its frames from 1 up, and without gaps.
    first = max(int(excerpt.frames[0]), 1) if excerpt.is_continuous else 1
    length = len(excerpt.rows)
    last = first + length - 1
    with tempfile.TemporaryDirectory() as folder:
        # ezc3d adds to a name that does not end in a lower-case .c3d.
        scratch = Path(folder) / "head.c3d"
        try:
            _one_frame(excerpt, first, last).write(str(scratch))
        except (RuntimeError, ValueError) as error:
            raise MocapError(f"This take cannot be written as C3D: {error}.") from error
        head = bytearray(scratch.read_bytes())
    (data_block,) = struct.unpack_from("<H", head, 16)
    del head[(data_block - 1) * BLOCK :]
    # Past 16 bits the header can only say how many frames there are; the TRIAL group has their numbers.
    header_first = first if last <= MAX_WORD or (length > MAX_WORD and first <= MAX_WORD) else 1
    struct.pack_into("<HH", head, 6, header_first, min(header_first + length - 1, MAX_WORD))
    found = _FRAME_COUNT.search(head, BLOCK)
    assert found, "ezc3d always writes POINT:FRAMES"
    struct.pack_into("<H", head, found.end(), min(length, MAX_WORD))
    return head


def _one_frame(excerpt: Excerpt, first: int, last: int) -> Any:
    take, file = excerpt.take, ezc3d.c3d()
    parameters, labels = file["parameters"], point_labels(take)
    parameters["POINT"]["RATE"]["value"] = [take.rate]
    parameters["POINT"]["LABELS"]["value"] = labels
    parameters["POINT"]["UNITS"]["value"] = ["mm"]
    file.add_parameter("POINT", "X_SCREEN", "+Y" if take.up_axis[1] == "X" else "+X")
    file.add_parameter("POINT", "Y_SCREEN", take.up_axis)
    file["data"]["points"] = np.ones((4, len(labels), 1))
    if not excerpt.is_continuous or first != excerpt.frames[0]:
        listed = excerpt.frames[:1] if excerpt.is_continuous else excerpt.frames
        file.add_parameter(*ORIGINAL_FRAMES.split(":"), listed.astype(float))
    if last >= MAX_WORD:
        file.add_parameter("POINT", "LONG_FRAMES", float(last - first + 1))
        for name, frame in (("ACTUAL_START_FIELD", first), ("ACTUAL_END_FIELD", last)):
            _add_integers(file, "TRIAL", name, np.array([frame], "<u4").view("<i2"))
    if events := excerpt.events:
        # Events count from the start of the uncropped capture, which is frame 1.
        seconds = (np.array([event.index for event in events]) + first - 1) / take.rate
        file.add_parameter("EVENT", "USED", len(events))
        file.add_parameter("EVENT", "TIMES", np.array(divmod(seconds, 60)))
        file.add_parameter("EVENT", "LABELS", [_fitted(event.label) for event in events])
        file.add_parameter("EVENT", "CONTEXTS", ["General"] * len(events))
        file.add_parameter("EVENT", "SUBJECTS", [""] * len(events))
        described = [
            "" if excerpt.is_continuous else f"frame {excerpt.frames[each.index]}" for each in events
        ]
        file.add_parameter("EVENT", "DESCRIPTIONS", described)
        for name in ("ICON_IDS", "GENERIC_FLAGS"):
            _add_integers(file, "EVENT", name, np.zeros(len(events), int))
    return file


def _add_integers(file: Any, group: str, name: str, values: Any) -> None:
    """ezc3d's own call would store them as floats."""
    file.add_parameter(group, name, 0)
    file["parameters"][group][name]["value"] = values.astype(int)


def _fitted(label: str) -> str:
    return one_line(label).encode()[:MAX_LABEL_BYTES].decode(errors="ignore")
