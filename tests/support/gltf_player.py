"""A player of `.glb` files, written from the specification, that shares no code with the product."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

COMPONENTS = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Player:
    def __init__(self, path):
        content = path.read_bytes()
        magic, version, size, text_size, _ = struct.unpack_from("<4sIII4s", content)
        assert (magic, version, size, text_size % 4) == (b"glTF", 2, len(content), 0)
        self.json = json.loads(content[20 : 20 + text_size])
        self._binary = content[28 + text_size :]
        self.nodes = self.json["nodes"]
        self.names = [node["name"] for node in self.nodes]
        self._parents = {
            child: parent for parent, node in enumerate(self.nodes) for child in node.get("children", ())
        }
        (animation,) = self.json["animations"]
        self.curves = {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            curve = self.numbers(sampler["input"])[:, 0], self.numbers(sampler["output"])
            assert sampler["interpolation"] == ("STEP" if target["path"] == "scale" else "LINEAR")
            assert (np.diff(curve[0]) > 0).all() and np.isfinite(curve[1]).all()
            self.curves[self.names[target["node"]], target["path"]] = curve

    def numbers(self, index):
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width = WIDTHS[accessor["type"]]
        dtype = COMPONENTS[accessor["componentType"]]
        return np.frombuffer(self._binary, dtype, accessor["count"] * width, start).reshape(-1, width)

    def positions(self, names, times, like_blender=False):
        """(times, names, 3), NaN where a node is scaled to nothing."""
        world = np.stack([self._world(self.names.index(name), times, like_blender) for name in names], 1)
        return np.where(world[..., :3, :3].any(axis=(2, 3))[..., None], world[..., :3, 3], np.nan)

    def skinned(self, name, time):
        """For each colour of a node's mesh, its vertices at that time."""
        node = self.nodes[self.names.index(name)]
        skin = self.json["skins"][node["skin"]]
        unbinding = self.numbers(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        matrices = (
            np.concatenate([self._world(joint, np.array([time])) for joint in skin["joints"]]) @ unbinding
        )
        surfaces = {}
        for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
            own = {kind: self.numbers(index) for kind, index in primitive["attributes"].items()}
            blended = (matrices[own["JOINTS_0"]] * own["WEIGHTS_0"][..., None, None]).sum(axis=1)
            vertices = np.einsum("vij,vj->vi", blended[:, :3, :3], own["POSITION"]) + blended[:, :3, 3]
            surfaces[self.json["materials"][primitive["material"]]["name"]] = vertices
        return surfaces

    def _world(self, node, times, like_blender=False):
        name = self.names[node]
        local = np.tile(np.eye(4), (len(times), 1, 1))
        local[:, :3, 3] = self.nodes[node].get("translation", 0)
        if curve := self.curves.get((name, "translation")):
            local[:, :3, 3] = _on_lines(*curve, times)
        if curve := self.curves.get((name, "rotation")):
            keys, turns = curve
            if like_blender:
                played = Rotation.from_quat(_on_lines(keys, turns, times))
            else:
                played = Slerp(keys, Rotation.from_quat(turns))(times.clip(keys[0], keys[-1]))
            local[:, :3, :3] = played.as_matrix()
        if curve := self.curves.get((name, "scale")):
            local[:, :3, :3] *= curve[1][curve[0].searchsorted(times.astype("f4"), "right") - 1, None]
        return (
            self._world(self._parents[node], times, like_blender) @ local if node in self._parents else local
        )


def _on_lines(keys, values, times):
    return np.stack([np.interp(times, keys, column) for column in values.T], 1)


def y_up(positions):
    """From +Z up."""
    return positions[..., [0, 2, 1]] * (1, 1, -1)
