"""Some frames of a take as TRC, NPZ or BVH."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mocapsum_core.body.units import metres_per_unit
from mocapsum_core.exchange.excerpts import Excerpt, point_labels
from mocapsum_core.recording import Rig
from mocapsum_core.util.archives import write_arrays
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.text import one_line


def write_npz(path: Path, excerpt: Excerpt, progress: Progress) -> None:
    take = excerpt.take
    labels: dict[int, list[str]] = {}
    for event in excerpt.events:
        labels.setdefault(event.index, []).append(event.label)
    values = excerpt.values[excerpt.rows]
    if take.is_flat:  # back to the pixels that it came as
        values = values[..., :2] / metres_per_unit(take.units)
    arrays: dict[str, Any] = {
        "positions" if take.kind == "points" else take.kind: values,
        "rate": take.rate,
        "first_frame": excerpt.frames[0],
        "frames": excerpt.frames,
        "indices": excerpt.rows,
    }
    if labels:
        arrays["labels"] = ["|".join(filter(None, labels.get(row, ()))) for row in range(len(excerpt.rows))]
    if names := take.point_names or take.feature_names:
        arrays["names"] = names
    if take.kind == "points":
        arrays["up_axis"] = take.up_axis
    write_arrays(path, arrays)


def write_trc(path: Path, excerpt: Excerpt, progress: Progress) -> None:
    """In millimetres on the take's own axes. A gap is three blank cells."""
    take = excerpt.take
    count = excerpt.values.shape[1]
    rate = f"{take.rate:.9g}"
    facts = {
        "DataRate": rate, "CameraRate": rate, "NumFrames": len(excerpt.rows), "NumMarkers": count,
        "Units": "mm", "OrigDataRate": rate, "OrigDataStartFrame": take.first_frame,
        "OrigNumFrames": len(take),
    }  # fmt: skip
    header = (
        ("PathFileType", 4, "(X/Y/Z)", one_line(take.name)),
        facts,
        facts.values(),
        ("Frame#", "Time", *(f"{name}\t\t" for name in point_labels(take))),
        ("", "", *(f"{axis}{number}" for number in range(1, count + 1) for axis in "XYZ")),
        (),
    )
    # OpenSim drops the blank cell that ends a row, so without a closing tab a gap there leaves it short.
    line = "%d\t%.6f" + "\t%.3f" * (3 * count) + "\t\n"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(map(str, cells)) + "\n" for cells in header)
        for rows in excerpt.pieces(3 * count, progress):
            millimetres = 1000 * excerpt.values[rows].reshape(len(rows), -1).astype(float)
            table = np.column_stack([rows + take.first_frame, take.clock.times_at(rows), millimetres])
            text = "".join(line % tuple(row) for row in table.tolist())
            file.write(text.replace("nan", ""))


def write_bvh(path: Path, excerpt: Excerpt, rig: Rig, progress: Progress) -> None:
    """In the source's own units and channels."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(rig))
        file.write(f"MOTION\nFrames: {len(excerpt.rows)}\nFrame Time: {1 / excerpt.take.rate:.10f}\n")
        for rows in excerpt.pieces(rig.motion.shape[1], progress):
            np.savetxt(file, rig.motion[rows], "%.6f")


def _hierarchy(rig: Rig) -> Iterator[str]:
    yield "HIERARCHY"
    open_joints: list[int] = []
    parents = set(rig.parents)
    for joint, (parent, channels) in enumerate(zip(rig.parents, rig.channels, strict=True)):
        while open_joints and open_joints[-1] != parent:
            open_joints.pop()
            yield "\t" * len(open_joints) + "}"
        indent = "\t" * len(open_joints)
        is_end = not channels and parent >= 0 and joint not in parents
        keyword = "ROOT" if parent < 0 else "JOINT"
        yield indent + ("End Site" if is_end else f"{keyword} {one_line(rig.names[joint])}")
        yield indent + "{"
        yield indent + "\tOFFSET " + " ".join(f"{value:.6f}" for value in rig.offsets[joint])
        if not is_end:
            yield f"{indent}\tCHANNELS {len(channels)} {' '.join(channels)}"
        open_joints.append(joint)
    yield from ("\t" * depth + "}" for depth in reversed(range(len(open_joints))))
