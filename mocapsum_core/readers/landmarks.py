"""A pose tracker's landmarks in a table: often only numbered, and measured in shares of the picture."""

import re
from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.axis_and_units import is_upside_down
from mocapsum_core.body.marker_sets import best_set
from mocapsum_core.body.names import listed, parse_names, without_subject
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.joint_orders import best_order, orders_of, sample_poses
from mocapsum_core.readers.known_layouts import known_layouts
from mocapsum_core.util.arrays import Array, even_sample

_NUMBERED = re.compile(r"(\D*)(\d{1,4})")
_POSES = 200


def name_numbered_points(capture: Capture, positions: Array, skeleton: str | None) -> None:
    """Give them the names of the user's marker set, or of a known layout's if they have its shape."""
    bare = [without_subject(name) for name in capture.names]
    numbered = [found for name in dict.fromkeys(bare) if (found := _NUMBERED.fullmatch(name))]
    if len(numbered) < len(set(bare)) or len({found[1] for found in numbered}) > 1:
        return
    own = [found[0] for found in sorted(numbered, key=lambda found: int(found[2]))]
    if not orders_of(len(own), skeleton):
        return
    poses = positions[even_sample(len(positions), _POSES)][:, [bare.index(name) for name in own]]
    order = best_order(poses, skeleton)
    if order is None or order.marker_set.name not in (*_trackers(), (skeleton or "").lower()):
        return
    renamed = dict(zip(own, order.names, strict=True))
    capture.names = [
        name.removesuffix(old) + renamed[old] for name, old in zip(capture.names, bare, strict=True)
    ]
    capture.marker_set = order.marker_set.name
    changes = listed([f"{old} is now {new}" for old, new in renamed.items()])
    capture.warnings.append(f"The numbered points are named as in {order.marker_set.title}: {changes}.")


def is_in_picture(names: Sequence[str], positions: Array) -> bool:
    """Whether X and Y run from 0 to 1 across and down a picture. Z is then a guess, and tells nothing."""
    if positions.shape[2] < 3:
        return False
    labels = parse_names(names)
    marker_set = best_set(labels)
    if marker_set is None or marker_set.name not in _trackers():
        return False
    sample = sample_poses(positions) * [1, 1, 0]
    flat = sample[np.isfinite(sample[..., 0])][:, :2]
    # Legs below the picture's edge are guessed too, and lie beyond 1.
    if not len(flat) or ((flat > -0.1) & (flat < 3)).mean() < 0.95 or not 0 < np.median(flat[:, 0]) < 1:
        return False
    return is_upside_down(sample, [list(range(len(names)))], labels, "+Y")


def _trackers() -> set[str]:
    return {known.marker_set for known in known_layouts().values()}
