"""Points that no rig moves, as small balls that go in straight lines from key to key."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from mocapsum_core.body.names import unique
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.exchange.excerpts import point_labels
from mocapsum_core.exchange.gltf import shapes
from mocapsum_core.exchange.gltf.container import Glb
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.exchange.motion.keys import Keys
from mocapsum_core.features.animation import on_lines
from mocapsum_core.figures.anatomy import PLAIN_RADIUS
from mocapsum_core.figures.colours import UNLABELLED_COLOUR, dancer_colour, side_colour
from mocapsum_core.readers.gltf_document import Node
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import runs
from mocapsum_core.util.progress import Progress, paced, portion
from mocapsum_core.util.text import one_line


def add_points(glb: Glb, job: ExportJob, points: Sequence[int], progress: Progress) -> None:
    """A point is hidden in its gaps. A key that falls in one has the filled position, as `within` assumes."""
    take = job.take
    cleaned = clean(take, job.project.corrections, portion(progress, 0, 0.7))
    is_lost = {name: cleaned.lost(take.rate, name) for name in cleaned.dancers}
    dancer_of = {point: name for name, own in cleaned.dancers.items() for point in own.tolist()}
    names, axes = unique(point_labels(take)), shapes.gltf_axes(take)
    groups = _groups(take)

    @cache
    def holder(subject: str) -> int:
        return glb.node(Node(one_line(subject) or "Points"))

    @cache
    def ball(colour: str) -> int:
        return glb.mesh("Point", [(colour, shapes.capsule(np.zeros((2, 3)), np.full(2, PLAIN_RADIUS)))])

    for point in paced(points, portion(progress, 0.7, 1), "Writing keys"):
        track, repaired = take.positions[:, point], cleaned.positions[:, point]
        is_shown = np.isfinite(track[:, 0])
        if point in dancer_of and job.options["cleaned"]:
            track, is_shown = repaired, ~is_lost[dancer_of[point]]
        elif point in dancer_of:
            track = np.where(is_shown[:, None], track, repaired)
        if not is_shown[slice(*job.rows)].any():
            continue
        # Key poses are chosen for the dancers, and say nothing of where a prop goes between them.
        keys = (glb.keys if point in dancer_of else Keys.every_frame(job)).among(np.isfinite(track[:, 0]))
        rows = keys.with_ends
        places = (axes @ on_lines(track[keys.rows].T, *keys.spans(rows))).T
        subject, colour = groups.get(point, ("", UNLABELLED_COLOUR))
        x, y, z = places[0].tolist()
        node = glb.node(Node(names[point], translation=(x, y, z), mesh=ball(colour)), holder(subject))
        glb.animate(node, "translation", rows, places)
        glb.show_only(node, runs(is_shown))


def _groups(take: Recording) -> dict[int, tuple[str, str]]:
    """For each point of a dancer or a prop: whose it is, and its colour."""
    body = take.body
    groups = {point: (prop.name, UNLABELLED_COLOUR) for prop in body.props for point in prop.points}
    for number, dancer in enumerate(body.dancers):
        for point in dancer.points:
            side = body.sides[point] if body.sides else "centre"
            groups[point] = dancer.name, side_colour(dancer_colour(number), side)
    return groups
