"""Some frames of a take as TRC, NPZ or BVH."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mocapsum_core.exchange.excerpts import Excerpt, point_labels
from mocapsum_core.exchange.motion.keys import Keys
from mocapsum_core.recording import Rig
from mocapsum_core.util.archives import write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress
from mocapsum_core.util.text import one_line


def write_npz(path: Path, excerpt: Excerpt, progress: Progress) -> None:
    take = excerpt.take
    arrays: dict[str, Any] = {
        "positions" if take.kind == "points" else take.kind: excerpt.in_own_terms(excerpt.rows),
        "rate": take.rate,
        "first_frame": excerpt.frames[0],
        "frames": excerpt.frames,
        "indices": excerpt.rows,
    }
    if excerpt.events:
        arrays["labels"] = excerpt.labels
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
    pieces = (rig.motion[rows] for rows in excerpt.pieces(rig.motion.shape[1], progress))
    _write_bvh(path, rig, excerpt.take.rate, len(excerpt.rows), pieces)


def write_rebuilt_bvh(path: Path, keys: Keys, rig: Rig, progress: Progress) -> None:
    """BVH has no times, so it plays key poses at their own only if it has every frame between them."""
    from mocapsum_core.exchange.motion.rebuilt import playable_channels, rebuilt_motion

    playable = replace(rig, channels=playable_channels(rig))
    _write_bvh(path, playable, keys.clock.rate, keys.stop - keys.start, rebuilt_motion(rig, keys, progress))


def _write_bvh(path: Path, rig: Rig, rate: float, frames: int, motion: Iterable[Array]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _hierarchy(rig))
        file.write(f"MOTION\nFrames: {frames}\nFrame Time: {1 / rate:.10f}\n")
        file.writelines(map(_motion_lines, motion))


def _motion_lines(motion: Array) -> str:
    """Six decimals at most. JSON's encoder writes numbers several times as fast as `np.savetxt` does."""
    values = motion.astype(float).round(6)
    values[np.abs(values) < 1e-5] = 0  # smaller ones would get an exponent
    rows = msgspec.json.encode(values.tolist()).decode()[2:-2]
    return rows.replace("],[", "\n").replace(",", " ").replace("null", "nan") + "\n"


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
