"""Small takes and lanes for the tests of import, export and figures."""

from dataclasses import replace
from functools import cache

from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.model import Lane, Mark, Provenance, Segment

AWKWARD_LABELS = (
    "=SUM(A1:A9)", "+1", "-left", "@home", "'=quoted", "Σταυρωτό βήμα", 'a,b;"c"', "<b>&amp;</b>",
    "<script>alert(1)</script>", "<r><t>x</t></r>", r"$\frac{x$", "../../up", "007", "NA", "a;=1+1",
)  # fmt: skip


@cache
def _dance():
    return make_demo(seconds=5, occlusion=False).recording


def couple(**changes):
    """600 frames of two dancers, Leader and Follower."""
    return replace(_dance(), **changes)


def couple_without(prefix, rows=slice(200, 400)):
    """The couple, with a gap in the points whose names begin with `prefix`."""
    positions = _dance().positions.copy()
    positions[rows, [name.startswith(prefix) for name in _dance().point_names]] = float("nan")
    return couple(positions=positions)


def marks_at(*indices, name="Mine", **details):
    return Lane(name=name, marks=[Mark(index, label=f"P{index}", **details) for index in indices])


def awkward_lane():
    marks = [Mark(10 * number, label=label, note=label) for number, label in enumerate(AWKWARD_LABELS)]
    return Lane(name="=<i>Ελένη</i>", marks=marks)


def detailed_lanes():
    """An expert's marks, a method's key frames and some segments, with every detail filled in somewhere."""
    marks = [
        Mark(0, label="IP1", author="Ελένη", note="weight on the left,\nheel down"),
        Mark(159, label="CL", author="Ελένη", dancer="Leader"),
        Mark(159, label="LLU", author="Ελένη", dancer="Follower"),
        Mark(599, label="RLU", author="Nikos", origin="accepted", source="hsmrs", confidence=0.75),
    ]
    keys = [Mark(index, rank=rank, origin="computed", source="hsmrs") for index, rank in ((7, 2), (300, 1))]
    segments = [Segment(0, 1, label="A"), Segment(1, 250, label="turn"), Segment(300, 600, label="A")]
    return [
        Lane(name="Mine", marks=marks),
        Lane(name="H-SMRS", role="computed", provenance=Provenance("hsmrs", {"seed": 3}), marks=keys),
        Lane(name="Figures", kind="segments", segments=segments),
    ]


def places(lanes):
    """(start, stop or None, label) of every standing item."""
    items = [item for lane in lanes for item in lane.standing()]
    found = [(item.start, None if isinstance(item, Mark) else item.stop, item.label) for item in items]
    return sorted(found, key=lambda place: (place[0], place[1] or 0, place[2]))
