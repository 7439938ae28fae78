"""glTF animations: where the joints of each moving skeleton are, at even times."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import MAX_DEPTH, MAX_HOURS, Capture, check_size, plain_rate
from mocapsum_core.readers.gltf_curves import Curve
from mocapsum_core.readers.gltf_document import LABEL_EXTRA, Animation, Document, Gltf, Node, TakeNotes
from mocapsum_core.recording import Event
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks

MAX_NODES = 100_000
MAX_POSED_NODES = 2000
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_USUAL_RATES = (30, 24, 25, 60, 50, 120, 100)
_BAKED_RATES = (10, 1000)
"""Evenly spaced keys are frames between these rates. Slower ones are poses set by hand."""
_FEWEST_JOINTS = 6
_WHOLE_BODY = 15
_BLOCK = 1024
_Curves = dict[tuple[int, str], Curve]
"""By node and property."""


def holds_motion(path: Path) -> bool:
    """False for a model that does not move."""
    return any(map(_moved_nodes, Gltf(path).document.animations))


def files_beside(path: Path) -> list[Path]:
    return Gltf(path).files_beside()


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    try:
        return _capture(Gltf(path), progress)
    except (LookupError, ValueError) as error:
        raise MocapError(
            f"{path.name} is cut or damaged: its animation refers to data that is not there."
        ) from error


def _capture(file: Gltf, progress: Progress) -> Capture:
    path, document = file.path, file.document
    warnings: list[str] = []
    parent_of = _hierarchy(path, document.nodes)
    curves = _curves(file, warnings)
    notes = file.take_notes()
    animated = {node for node, _ in curves if not _is_label(document.nodes[node])}
    parent_joints = _joints(document, parent_of, animated, warnings)
    # In another program's file, a mesh that moves beside a skeleton is scenery.
    markers = _moving_meshes(document, animated - parent_joints.keys()) if notes else []
    joints = [*parent_joints, *markers]
    check_size(path, points=len(joints))
    posed = _with_ancestors(joints, parent_of)
    if len(posed) > MAX_POSED_NODES:
        raise MocapError(f"{path.name} has more moving nodes than the limit of {MAX_POSED_NODES:,}.")
    curves = {key: curve for key, curve in curves.items() if key[0] in posed}
    if not curves:
        raise MocapError(f"{path.name} holds no animation of a skeleton: export it with its animation.")
    start, end = _span(curves.values())
    if end - start > 3600 * MAX_HOURS:
        raise MocapError(f"{path.name} lasts longer than the limit of {MAX_HOURS} hours.")
    rate = notes.frame_rate if notes else _rate(path, curves, warnings)
    count = round((end - start) * rate) + 1
    check_size(path, count, len(joints))
    file.check_growth(3 * count * len(joints))
    positions = np.empty((count, len(joints), 3), np.float32)
    for rows in blocks(count, progress, "Posing the skeleton", _BLOCK):
        places = _places(document.nodes, posed, curves, start + np.arange(rows.start, rows.stop) / rate)
        for column, joint in enumerate(joints):
            positions[rows, column] = places[joint]
    columns = {joint: column for column, joint in enumerate(joints)}
    parents = tuple(columns.get(parent, -1) for parent in parent_joints.values())
    names = [document.nodes[joint].name or f"Node{joint}" for joint in joints]
    capture = Capture(
        rate,
        positions[:, : len(parents)],
        names=names[: len(parents)],
        parents=parents if max(parents) >= 0 else None,  # nodes without bones are markers
        may_stretch=notes is not None,
        units="m",
        # Converters often leave Z up, against the specification. A whole body shows which it is.
        up=None if len(joints) >= _WHOLE_BODY and not notes else "+Y",
        zeros_are_gaps=False,
        first_frame=notes.first_frame if notes else 0,
        events=_events(notes) if notes else [],
        warnings=warnings,
    )
    if markers:
        rest = slice(len(parents), None)
        capture.markers = replace(
            capture, positions=positions[:, rest], names=names[rest], parents=None, warnings=[]
        )
    return capture


def _moving_meshes(document: Document, animated: set[int]) -> list[int]:
    return sorted(node for node in animated if document.nodes[node].mesh is not None)


def _is_label(node: Node) -> bool:
    return isinstance(node.extras, dict) and LABEL_EXTRA in node.extras


def _events(notes: TakeNotes) -> list[Event]:
    marks = (note for note in notes.labels if note.end is None and note.label)
    return [Event(round(mark.start * notes.frame_rate), mark.label, mark.dancer) for mark in marks]


def _hierarchy(path: Path, nodes: list[Node]) -> dict[int, int]:
    """Each node's parent or -1, depth first."""
    if len(nodes) > MAX_NODES:
        raise MocapError(f"{path.name} has {len(nodes):,} nodes, more than the limit of {MAX_NODES:,}.")
    children = {child for node in nodes for child in node.children}
    waiting = [(node, -1, 1) for node in reversed(range(len(nodes))) if node not in children]
    parent_of: dict[int, int] = {}
    while waiting and waiting[-1][0] not in parent_of:
        node, parent, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise MocapError(f"{path.name} nests nodes deeper than the limit of {MAX_DEPTH}.")
        parent_of[node] = parent
        waiting += [(child, node, depth + 1) for child in reversed(nodes[node].children)]
    if waiting or len(parent_of) < len(nodes):
        raise MocapError(f"The nodes of {path.name} are not a tree: one has two parents, or is its own.")
    return parent_of


def _moved_nodes(animation: Animation) -> set[int]:
    targets = (channel.target for channel in animation.channels)
    return {target.node for target in targets if target.node is not None and target.path in _WIDTHS}


def _curves(file: Gltf, warnings: list[str]) -> _Curves:
    """Animations of different nodes play together, as a couple's do. Of the others, the longest is read."""
    found = [
        (animation.name or f"number {index + 1}", _curves_of(file, animation))
        for index, animation in enumerate(file.document.animations)
        if _moved_nodes(animation)
    ]
    found.sort(key=lambda each: -float(np.ptp(_span(each[1].values()))))
    curves: _Curves = {}
    played: list[str] = []
    left_out: list[str] = []
    for name, own in found:
        if curves.keys().isdisjoint(own):
            curves |= own
            played.append(name)
        else:
            left_out.append(name)
    if left_out:
        warnings.append(
            f"Of the animations in {file.path.name}, the longest is read ({_listed(played)}), and not "
            f"{_listed(left_out)}. To open another, export it alone."
        )
    return curves


def _curves_of(file: Gltf, animation: Animation) -> _Curves:
    curves = {}
    for channel in animation.channels:
        node, kind = channel.target.node, channel.target.path
        if node is None or kind not in _WIDTHS:
            continue
        sampler = animation.samplers[channel.sampler]
        times, values = file.numbers(sampler.input)[:, 0], file.numbers(sampler.output)
        rows = len(times) * (3 if sampler.interpolation == "CUBICSPLINE" else 1)
        if not rows or values.shape != (rows, _WIDTHS[kind]):
            raise ValueError("a sampler has not a value for each key")
        if not np.isfinite(times).all() or (np.diff(times) < 0).any():
            raise MocapError(f"The times in {file.path.name} are missing or run backwards.")
        curves[node, kind] = Curve(times, values, sampler.interpolation)
    return curves


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(name[:40] for name in names[:8]) + more


def _span(curves: Iterable[Curve]) -> tuple[float, float]:
    ends = np.array([curve.times[[0, -1]] for curve in curves], float)
    return float(ends.min()), float(ends.max())


def _joints(
    document: Document, parent_of: dict[int, int], animated: set[int], warnings: list[str]
) -> dict[int, int]:
    """Each joint's parent joint or -1, parents first. Without a moving skin, every moving node is a joint."""
    moving: set[int] = set()
    for node, parent in parent_of.items():
        if node in animated or parent in moving:
            moving.add(node)
    skins = [skin.joints for skin in document.skins if not moving.isdisjoint(skin.joints)]
    joints = {joint for skin in skins for joint in skin}
    joints = joints or {node for node in moving if document.nodes[node].camera is None}
    nearest = {-1: -1}
    trees: dict[int, dict[int, int]] = {}
    root_of: dict[int, int] = {}
    for node, parent in parent_of.items():
        above = nearest[parent]
        nearest[node] = node if node in joints else above
        if node in joints:
            root_of[node] = root_of.get(above, node)
            trees.setdefault(root_of[node], {})[node] = above
    # A rig's handles and targets stand beside its skeleton, and would be taken for dancers.
    bodies = [tree for tree in trees.values() if len(tree) >= _FEWEST_JOINTS] or list(trees.values())
    kept = {joint: parent for tree in bodies for joint, parent in tree.items()}
    if loose := [document.nodes[joint].name or f"Node{joint}" for joint in root_of if joint not in kept]:
        warnings.append(f"These nodes are joined to no skeleton, and are left out: {_listed(loose)}.")
    return kept


def _with_ancestors(joints: list[int], parent_of: dict[int, int]) -> dict[int, int]:
    """The part of `parent_of` that the joints' places depend on."""
    needed = set(joints)
    for node in reversed(parent_of):
        if node in needed:
            needed.add(parent_of[node])
    return {node: parent for node, parent in parent_of.items() if node in needed}


def _rate(path: Path, curves: _Curves, warnings: list[str]) -> float:
    """glTF has times and no frames. This is the rate on whose frames the keys fall, if there is one."""
    start, end = _span(curves.values())
    fullest = max((curve.times for curve in curves.values()), key=len).astype(float)
    candidates = [float(rate) for rate in _USUAL_RATES]
    if (span := fullest[-1] - fullest[0]) > 0:
        even = (len(fullest) - 1) / span
        if _BAKED_RATES[0] <= even + 0.01 and even <= _BAKED_RATES[1]:
            candidates.insert(0, plain_rate(even, even * min(1e-6 + 1e-4 / span, 0.01)))
    for rate in candidates:
        frames = (fullest - start) * rate
        if np.abs(frames - np.round(frames)).max() < 0.05 + 2e-7 * end * rate:
            return rate
    warnings.append(f"The keys of {path.name} fall on no usual frame rate, so it is sampled at 60 Hz.")
    return 60.0


def _places(nodes: list[Node], posed: dict[int, int], curves: _Curves, times: Array) -> dict[int, Array]:
    """For each posed node (times, 3), or (1, 3) if it is still. One that is scaled to nothing is a gap."""
    world = {-1: np.eye(4)[None]}
    for node, parent in posed.items():
        moved = {kind: curves[node, kind].at(times) for kind in _WIDTHS if (node, kind) in curves}
        world[node] = world[parent] @ _local_matrices(nodes[node], moved)
    return {
        node: np.where(matrices[:, :3, :3].reshape(-1, 9).any(1, keepdims=True), matrices[:, :3, 3], np.nan)
        for node, matrices in world.items()
    }


def _local_matrices(node: Node, moved: dict[str, Array]) -> Array:
    from scipy.spatial.transform import Rotation

    translation, scale = np.array([node.translation]), np.array([node.scale])
    turn = Rotation.from_quat([node.rotation if any(node.rotation) else (0, 0, 0, 1)]).as_matrix()
    if node.matrix:
        matrix = np.reshape(node.matrix, (1, 4, 4)).transpose(0, 2, 1)
        if not moved:
            return matrix
        # The specification forbids a matrix on an animated node, but converters write them.
        translation, scale = matrix[:, :3, 3], np.linalg.norm(matrix[:, :3, :3], axis=1)
        turn = matrix[:, :3, :3] / scale[:, None]
    if "rotation" in moved:
        turn = Rotation.from_quat(moved["rotation"]).as_matrix()
    matrices = np.zeros((max(map(len, moved.values()), default=1), 4, 4))
    matrices[:, :3, :3] = turn * moved.get("scale", scale)[:, None]
    matrices[:, :3, 3] = moved.get("translation", translation)
    matrices[:, 3, 3] = 1
    return matrices
