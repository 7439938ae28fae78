"""A rig as a tree of nodes, with its keys and the mannequins of its dancers."""

from dataclasses import replace

import numpy as np

from mocapsum_core.body.names import unique, without_subject
from mocapsum_core.exchange.excerpts import point_labels
from mocapsum_core.exchange.gltf import shapes
from mocapsum_core.exchange.gltf.container import Glb
from mocapsum_core.exchange.gltf.skin import Figure
from mocapsum_core.exchange.motion.keys import known_rows
from mocapsum_core.features.animation import LocalPoses, on_lines
from mocapsum_core.readers.gltf_document import Node, Skin
from mocapsum_core.recording import Recording, Rig
from mocapsum_core.util import quaternions
from mocapsum_core.util.arrays import Array, runs, spread
from mocapsum_core.util.progress import Progress, paced
from mocapsum_core.util.text import one_line

WIDEST_TURN = np.radians(20)
"""Between two keys of a joint. Blender blends a quaternion's four numbers one by one, where glTF asks for an
even turn. Over this angle the two differ by 0.01°, over a right angle by 0.9°, and over a half turn by 8°."""


def add_skeleton(glb: Glb, take: Recording, rig: Rig, progress: Progress) -> None:
    rig = replace(rig, to_take=shapes.gltf_axes(take) @ rig.to_take)
    is_known = known_rows(rig)
    # A dancer whose file begins late or ends early has channels there, but no positions.
    is_seen = is_known & np.isfinite(take.positions[:, min(rig.joints), 0])
    figure = Figure(take, rig, np.flatnonzero(is_seen))
    dancers = [dancer for dancer in take.body.dancers if rig.joints.keys() >= set(dancer.points)]

    holder = glb.node(Node(one_line(" + ".join(dancer.name for dancer in dancers)) or "Skeleton"))
    nodes: list[int] = []
    for name, parent, offset in zip(_names(take, rig), rig.parents, figure.offsets, strict=True):
        x, y, z = (rig.to_take @ offset).tolist()
        nodes.append(glb.node(Node(name, translation=(x, y, z)), holder if parent < 0 else nodes[parent]))
        if parent < 0:
            glb.show_only(nodes[-1], runs(is_seen))

    skin = len(glb.document.skins)
    unbinding = np.tile(np.eye(4), (len(nodes), 1, 1))
    unbinding[:, 3, :3] = -figure.rest  # glTF stores a matrix column by column
    glb.document.skins.append(Skin(nodes, glb.numbers(unbinding.reshape(-1, 16))))
    for dancer in dancers:
        if surfaces := figure.surfaces(dancer):
            name = one_line(f"{dancer.name} mannequin")
            glb.node(Node(name, mesh=glb.mesh(name, surfaces), skin=skin))
    _add_keys(glb, rig, nodes, is_known, progress)


def _names(take: Recording, rig: Rig) -> tuple[str, ...]:
    """The take's own. Acclaim's points are the far ends of bones, so there a joint has its bone's name."""
    names = point_labels(take)
    if len(rig.joints) == len(rig.names):
        return unique(names[point] for point in rig.joints)
    root = names[min(rig.joints)]
    subject = root.removesuffix(without_subject(root))
    return unique(one_line(subject + name) for name in rig.names)


def _add_keys(glb: Glb, rig: Rig, nodes: list[int], is_known: Array, progress: Progress) -> None:
    keys = glb.keys.among(is_known)
    rows = keys.with_ends
    poses = LocalPoses.of(rig, keys.rows)
    spans = keys.spans(rows)
    for joint in paced(range(len(nodes)), progress, "Writing keys"):
        if joint in poses.places:
            places = on_lines(poses.places[joint], *spans)
            glb.animate(nodes[joint], "translation", rows, (rig.to_take @ places).T)
        if any(channel.endswith("rotation") for channel in rig.channels[joint]):
            turns = _on_arcs(poses.turns[:, joint], *spans)
            own_rows = _with_wide_turns_split(rows, turns)
            if len(own_rows) > len(rows):
                turns = _on_arcs(poses.turns[:, joint], *keys.spans(own_rows))
            turns = _continuous(shapes.turned_axes(turns, rig.to_take))
            glb.animate(nodes[joint], "rotation", own_rows, turns.T)


def _on_arcs(turns: Array, before: Array, after: Array, shares: Array) -> Array:
    between = quaternions.slerp(turns.take(before, 1), turns.take(after, 1), shares)
    return np.asarray(between / np.linalg.norm(between, axis=0))


def _with_wide_turns_split(rows: Array, turns: Array) -> Array:
    """More rows, evenly spread over each wide turn. Keys on its arc change nothing in a true glTF player."""
    angles = 2 * np.arccos(np.minimum(np.abs(_cosines(turns)), 1))
    lengths = np.diff(rows)
    parts = np.clip(np.ceil(angles / WIDEST_TURN).astype(int), 1, lengths)
    numbers, span = spread(np.zeros_like(parts), parts)
    return np.append(rows[span] + numbers * lengths[span] // parts[span], rows[-1])


def _continuous(turns: Array) -> Array:
    """Each with the sign that is nearer the one before, or some programs would turn the long way round."""
    signs = np.cumprod(np.r_[1, np.where(_cosines(turns) < 0, -1, 1)], dtype=turns.dtype)
    return np.asarray(turns * signs)


def _cosines(turns: Array) -> Array:
    """Of half the angle from each of (4, keys) quaternions to the next."""
    return np.asarray((turns[:, 1:] * turns[:, :-1]).sum(axis=0))
