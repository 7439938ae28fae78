"""A pose tracker's landmarks in a table, which often only numbers them."""

import re

from mocapsum_core.body.names import listed, without_subject
from mocapsum_core.readers.capture import Capture
from mocapsum_core.readers.joint_orders import best_order, orders_of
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


def _trackers() -> set[str]:
    return {known.marker_set for known in known_layouts().values()}
