"""Writers of the files of pose trackers, suits and 3D programs, which share no code with the readers."""

import base64
import json
import pickle
import struct

import h5py
import numpy as np

from support.capture_files import JOINTS, NAMES, walker

# Each joint of another skeleton, as a joint of the walker and a shift from it (forward, left, up).
_CENTRE = {
    "pelvis": ("Hips", 0, 0, 0), "spine1": ("Spine", 0, 0, -0.1), "spine2": ("Spine", 0, 0, 0.03),
    "spine3": ("Spine", 0, 0, 0.12), "neck": ("Neck", 0, 0, 0), "head": ("Head", 0, 0, -0.04),
    "nose": ("Head", 0.1, 0, -0.02),
}  # fmt: skip
_SIDED = {
    "hip": ("UpLeg", 0, 0, 0), "knee": ("Leg", 0, 0, 0), "ankle": ("Foot", 0, 0, 0),
    "foot": ("ToeBase", 0, 0, 0), "collar": ("Arm", 0, -0.11, -0.03), "shoulder": ("Arm", 0, 0, 0),
    "elbow": ("ForeArm", 0, 0, 0), "wrist": ("Hand", 0, 0, 0), "hand": ("Hand", 0, 0, -0.08),
    "eye": ("Head", 0.08, 0.03, 0.02), "ear": ("Head", 0, 0.08, 0), "toe": ("ToeBase", 0, 0.04, 0),
    "heel": ("Foot", -0.05, 0, -0.05),
}  # fmt: skip
SMPL = (
    "pelvis l.hip r.hip spine1 l.knee r.knee spine2 l.ankle r.ankle spine3 l.foot r.foot neck l.collar "
    "r.collar head l.shoulder r.shoulder l.elbow r.elbow l.wrist r.wrist l.hand r.hand"
)
COCO = (
    "nose l.eye r.eye l.ear r.ear l.shoulder r.shoulder l.elbow r.elbow l.wrist r.wrist l.hip r.hip "
    "l.knee r.knee l.ankle r.ankle"
)
HUMAN36M = (
    "pelvis r.hip r.knee r.ankle l.hip l.knee l.ankle spine2 neck nose head l.shoulder l.elbow l.wrist "
    "r.shoulder r.elbow r.wrist"
)
BODY_25 = (
    "nose neck r.shoulder r.elbow r.wrist l.shoulder l.elbow l.wrist pelvis r.hip r.knee r.ankle l.hip "
    "l.knee l.ankle r.eye l.eye r.ear l.ear l.foot l.toe l.heel r.foot r.toe r.heel"
)
BODY_25B = COCO + " neck head l.foot l.toe l.heel r.foot r.toe r.heel"
MPI = (
    "head neck r.shoulder r.elbow r.wrist l.shoulder l.elbow l.wrist r.hip r.knee r.ankle l.hip l.knee "
    "l.ankle spine2"
)


def joints(order, frames=30, seed=0):
    """The walker as another skeleton: (frames, joints, 3) in metres, facing +X with Z up."""
    metres = walker(frames, seed, place=(0, 0))
    columns = []
    for word in order.split():
        side, _, name = word.rpartition(".")
        joint, forward, left, up = (_SIDED if side else _CENTRE)[name]
        prefix = {"l": "Left", "r": "Right"}[side] if side and joint != "Head" else ""
        columns.append(metres[:, NAMES.index(prefix + joint)] + (forward, -left if side == "r" else left, up))
    return np.stack(columns, axis=1)


def keypoints(order=BODY_25, frames=30, seed=0, across=600):
    """(frames, joints, 3): pixels from the front, and a confidence. `across` may vary by frame."""
    _, left, up = joints(order, frames, seed).transpose(2, 0, 1)
    return np.stack([np.reshape(across, (-1, 1)) + 250 * left, 700 - 250 * up, 0.9 + 0 * up], axis=2)


def openpose(folder, frames, first=0, video="clip", key="pose_keypoints_2d"):
    """`frames` has a list of poses for each frame."""
    folder.mkdir(exist_ok=True)
    for number, poses in enumerate(frames, first):
        people = [{"person_id": [-1], key: np.ravel(pose).round(3).tolist()} for pose in poses]
        text = json.dumps({"version": 1.3, "people": people})
        (folder / f"{video}_{number:012}_keypoints.json").write_text(text)
    return folder


def sleap(path, people, names, tracks=(), axes=None):
    """`people` is (frames, tracks, nodes, 3). With `axes`, it is stored in that order, and says so."""
    with h5py.File(path, "w") as file:
        file["tracks"] = people[..., :2] if axes else people[..., :2].transpose(1, 3, 2, 0)
        file["point_scores"] = people[..., 2] if axes else people[..., 2].transpose(1, 2, 0)
        file["node_names"] = [name.encode() for name in names]
        file["track_names"] = [name.encode() for name in tracks]
        if axes:
            file["tracks"].attrs["dims"] = json.dumps(axes)
    return path


def deeplabcut(path, values, titles, is_fixed=False, first=0):
    """As pandas stores a table with a row a frame, in its "table" or its "fixed" format."""
    frames = first + np.arange(len(values))
    with h5py.File(path, "w") as file:
        group = file.create_group("df_with_missing")
        group.attrs["pandas_type"] = np.bytes_("frame" if is_fixed else "frame_table")
        if is_fixed:
            group["axis1"], group["block0_values"] = frames, values
            group.attrs["block0_items_nlevels"] = len(titles[0])
            for level, words in enumerate(zip(*titles, strict=True)):
                found, codes = np.unique([word.encode() for word in words], return_inverse=True)
                group[f"block0_items_level{level}"], group[f"block0_items_label{level}"] = found, codes
        else:
            rows = np.empty(len(values), [("index", "i8"), ("values_block_0", "f8", values.shape[1:])])
            rows["index"], rows["values_block_0"] = frames, values
            group["table"] = rows
            group["table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(titles, protocol=0))
    return path


def opensim(values, names, times, degrees="yes"):
    head = f"Coordinates\nversion=1\nnRows={len(values)}\ninDegrees={degrees}\n\nUnits are S.I.\nendheader\n"
    rows = ("\t".join(f"{value:16.8f}" for value in row) for row in np.column_stack([times, values]))
    return head + "\n".join(["\t".join(["time", *names]), *rows]) + "\n"


def mvnx(metres, first=0, rate=60):
    """Joint j has the angles 3j, 3j + 1 and 3j + 2."""

    def frame(attributes, pose):
        angles = " ".join(map(str, range(3 * len(NAMES) - 3)))
        position = " ".join(f"{value:.6f}" for value in pose.ravel())
        return f"<frame {attributes}><position>{position}</position><jointAngle>{angles}</jointAngle></frame>"

    links = [
        f'<joint label="j{name}"><connector1>{parent}/j</connector1><connector2>{name}/j</connector2></joint>'
        for name, (parent, _) in JOINTS.items()
        if parent
    ]
    return "\n".join([
        '<?xml version="1.0" encoding="UTF-8"?>\n<mvnx xmlns="http://www.xsens.com/mvn/mvnx" version="4">',
        f'<subject label="Zoë" frameRate="{rate}"><segments>',
        *(f'<segment label="{name}"/>' for name in NAMES),
        "</segments><joints>", *links, "</joints><frames>",
        *(frame(f'type="{kind}"', metres[0] * 0) for kind in ("identity", "tpose", "tpose-isb")),
        *(frame(f'index="{index}" type="normal"', pose) for index, pose in enumerate(metres, first)),
        "</frames></subject></mvnx>",
    ])  # fmt: skip


class Scene:
    """A glTF file in the making."""

    def __init__(self):
        self.content = b""
        self.parts = {name: [] for name in ("nodes", "skins", "animations", "accessors", "bufferViews")}

    def add(self, part, **fields):
        self.parts[part].append(fields)
        return len(self.parts[part]) - 1

    def node(self, parent=None, **fields):
        node = self.add("nodes", **fields)
        if parent is not None:
            self.parts["nodes"][parent].setdefault("children", []).append(node)
        return node

    def skeleton(self, parent=None, prefix=""):
        """The walker at rest, with Y up. Returns its nodes by name."""
        nodes = {None: parent}
        for name, (above, (x, y, z)) in JOINTS.items():
            nodes[name] = self.node(nodes[above], name=prefix + name, translation=[y, z, x])
        self.add("skins", joints=[nodes[name] for name in reversed(NAMES)])
        return nodes

    def view(self, values, **fields):
        start = len(self.content)
        self.content += values.tobytes().ljust(-(-values.nbytes // 4) * 4, b"\0")
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=values.nbytes, **fields)

    def accessor(self, values, dtype="f4", padding=0):
        """With `padding`, so many other numbers lie before each element."""
        values = np.reshape(values, (len(values), -1))
        if dtype != "f4":
            values = np.round(values * np.iinfo(dtype).max)
        stored = np.pad(values, ((0, 0), (padding, 0)), constant_values=99).astype(dtype, order="C")
        return self.add(
            "accessors",
            bufferView=self.view(stored, **({"byteStride": stored.strides[0]} if padding else {})),
            byteOffset=padding * stored.itemsize,
            componentType={"i1": 5120, "i2": 5122, "f4": 5126}[dtype],
            normalized=dtype != "f4",
            count=len(values),
            type={1: "SCALAR", 3: "VEC3", 4: "VEC4"}[values.shape[1]],
        )

    def animate(self, node, path, times, values, interpolation="LINEAR", name=""):
        """`values` may be an accessor."""
        output = values if isinstance(values, int) else self.accessor(values)
        sampler = {"input": self.accessor(times), "output": output, "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", name=name, samplers=[sampler], channels=[channel])

    def write(self, path, uri=None):
        buffer = {"byteLength": len(self.content)}
        if path.suffix == ".gltf":
            buffer["uri"] = (
                uri or "data:application/gltf-buffer;base64," + base64.b64encode(self.content).decode()
            )
        text = json.dumps({"asset": {"version": "2.0"}, "buffers": [buffer], **self.parts}).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.content), b"BIN") + self.content
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path
