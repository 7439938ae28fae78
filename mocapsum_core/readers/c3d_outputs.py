"""A model's outputs, such as joint angles, which a C3D file stores among its points."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mocapsum_core.body.names import without_subject
from mocapsum_core.body.plausibility import rides_on_body
from mocapsum_core.readers.c3d_structure import Parameters
from mocapsum_core.util.arrays import Array

_GROUPS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_OTHER")
_NAMED_OUTPUT = re.compile(r"[a-z](Angle|Force|Moment|Power)s?$|Normali[sz]edGRF$")


@dataclass(frozen=True)
class Output:
    column: int
    label: str
    unit: str
    is_declared: bool
    """The file lists it as an output. Otherwise its name and its values show it."""

    @property
    def channel_names(self) -> list[str]:
        return [f"{self.label} {axis}" + (f" ({self.unit})" if self.unit else "") for axis in "XYZ"]


def model_outputs(labels: Sequence[str], parameters: Parameters, sample: Callable[[], Array]) -> list[Output]:
    """`sample` decodes a few frames, and is called only where names leave a doubt."""
    groups = {label: group for group in _GROUPS for label in parameters.texts(f"POINT:{group}") if label}
    units = {group: "".join(parameters.texts(f"POINT:{group[:-1]}_UNITS")[:1]) for group in _GROUPS}
    outputs = {}
    for column, label in enumerate(labels):
        if group := groups.get(label) or groups.get(without_subject(label)):
            outputs[column] = Output(column, label, units[group], is_declared=True)
        elif named := _NAMED_OUTPUT.search(label):
            unit = units[f"{named[1].upper()}S"] if named[1] else ""
            outputs[column] = Output(column, label, unit, is_declared=False)
    # Landmarks have such names too, as the inferior angle of the shoulder blade does.
    suspects = [
        each.column for each in outputs.values() if not each.is_declared and each.label.endswith("Angle")
    ]
    if suspects:
        markers = [column for column in range(len(labels)) if column not in outputs]
        for column in rides_on_body(sample(), suspects, markers):
            del outputs[column]
    return list(outputs.values())
