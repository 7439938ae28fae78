"""Tables without a header: Kinect's can be recognised, and of others the user is asked."""

import math

import numpy as np

from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.errors import MissingOption
from mocapsum_core.readers.known_layouts import Role
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import Layout

_KINECTS = {20: "kinect-v1", 25: "kinect-v2"}
_KINECT_RATE = 30
_KINECT_JOINT: list[Role] = ["x", "y", "z", "skip"]


def bare_layout(head: Head) -> Layout:
    """Kinect has perhaps a time stamp, then X, Y, Z and a tracking state of 0, 1 or 2 for 20 or 25 joints."""
    width = len(head.headings)
    joints, lead = divmod(width, 4)
    states = list(range(lead + 3, width, 4))
    if joints not in _KINECTS or lead > 1 or not np.isin(head.numbers(states)[:60], (0, 1, 2)).all():
        raise MissingOption(
            f"{head.path.name} has {width} columns and no header",
            "columns",
            advice="say what they hold with --columns, such as xyz, time,xyz or time,features",
        )
    layout = Layout(_KINECT_JOINT * joints, names=list(marker_sets()[_KINECTS[joints]].order), units="m")
    if lead:
        layout.seconds = _seconds_of_stamps(head)
        layout.roles.insert(0, "time" if layout.seconds else "skip")
    return layout


def _seconds_of_stamps(head: Head) -> float | None:
    """Stamps are seconds, milliseconds or ticks, and the sensor runs at 30 Hz, or at 15 in poor light."""
    steps = np.diff(head.numbers([0])[:, 0])
    step = float(np.median(steps)) if len(steps) else 0.0
    if not 1e-6 < step < 1e12 or step == 1:
        return None
    seconds: float = 10.0 ** round(-math.log10(step * _KINECT_RATE))
    return seconds if 0.9 < step * seconds * _KINECT_RATE < 2.2 else None
