"""A synthetic walking figure, and writers of each capture format that share no code with the readers."""

import numpy as np

JOINTS = {
    "Hips": (None, (0, 0, 0)),
    "Spine": ("Hips", (0, 0, 0.2)),
    "Neck": ("Spine", (0, 0, 0.32)),
    "Head": ("Neck", (0, 0, 0.18)),
    **{
        f"{side}{name}": (parent if parent in ("Neck", "Hips") else side + parent, (x, sign * y, z))
        for side, sign in (("Left", 1), ("Right", -1))
        for name, parent, (x, y, z) in (
            ("Arm", "Neck", (0, 0.19, -0.04)),
            ("ForeArm", "Arm", (0, 0.07, -0.28)),
            ("Hand", "ForeArm", (0.03, 0.05, -0.25)),
            ("UpLeg", "Hips", (0, 0.1, -0.05)),
            ("Leg", "UpLeg", (0, 0.01, -0.42)),
            ("Foot", "Leg", (0, 0.01, -0.41)),
            ("ToeBase", "Foot", (0.15, 0, -0.05)),
        )
    },
}
NAMES = list(JOINTS)
BONES = {frozenset((name, parent)) for name, (parent, _) in JOINTS.items() if parent}


def walker(frames=60, seed=0, heading=0.0, place=(0.5, 0.3)):
    """(frames, 18, 3) in metres with Z up, facing `heading` radians from +X and swinging every joint."""
    random = np.random.default_rng(seed)
    time = np.arange(frames) / 30
    swings, places = {None: 0 * time}, {}
    for name, (parent, (x, y, z)) in JOINTS.items():
        reach = 0.05 if name in ("Hips", "Spine", "Neck") else 0.4
        swings[name] = swings[parent] + reach * np.sin(random.uniform(3, 6) * time + random.uniform(0, 6))
        cosine, sine = np.cos(swings[parent]), np.sin(swings[parent])
        start = places[parent] if parent else np.stack([0.3 * np.sin(time), 0 * time, 0.95 + 0 * time], 1)
        places[name] = start + np.stack([cosine * x + sine * z, y + 0 * time, cosine * z - sine * x], 1)
    x, y, z = np.stack(list(places.values()), 1).transpose(2, 0, 1)
    cosine, sine = np.reshape(np.cos(heading), (-1, 1)), np.reshape(np.sin(heading), (-1, 1))
    return np.stack([cosine * x - sine * y + place[0], sine * x + cosine * y + place[1], z], 2)


def named_bones(take):
    return {frozenset(take.point_names[point] for point in bone) for bone in take.body.bones}


def _rows(values, lead=lambda index: [], digits=3):
    for index, row in enumerate(values.reshape(len(values), -1).tolist()):
        yield [*lead(index), *("" if value != value else f"{value:.{digits}f}" for value in row)]


def _text(rows, delimiter):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def _spaced(names):
    return [cell for name in names for cell in (name, "", "")]


def _thrice(cells):
    return [cell for cell in cells for _ in range(3)]


def trc(metres, names=NAMES, rate=30, first=1):
    head = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units", "OrigDataRate"],
        [rate, rate, len(metres), len(names), "mm", rate],
        ["Frame#", "Time", *_spaced(names)],
        ["", "", *(f"{axis}{number + 1}" for number in range(len(names)) for axis in "XYZ")],
        [],
    ]
    return _text([*head, *_rows(metres * 1000, lambda index: [first + index, f"{index / rate:.5f}"])], "\t")


def table(metres, names=NAMES, rate=30, first=1):
    head = ["frame", "time", *(f"{name}_{axis}" for name in names for axis in "xyz")]
    return _text([head, *_rows(metres, lambda index: [first + index, f"{index / rate:.6f}"], 6)], ",")


def long_table(metres, names=NAMES, rate=30, first=1):
    def lead(row):
        index, point = divmod(row, len(names))
        return [first + index, f"{index / rate:.6f}", names[point]]

    return _text([["frame", "timestamp", "keypoint", *"xyz"], *_rows(metres.reshape(-1, 3), lead, 6)], ",")


def nexus(metres, names=NAMES, rate=30, first=1):
    head = [
        ["Devices"], [1000], ["", "", "Plate"], ["Frame", "Sub Frame", "Fz"], ["", "", "N"], [1, 0, 9.5], [],
        ["Trajectories"], [rate], ["", "", *_spaced(f"Anna:{name}" for name in names)],
        ["Frame", "Sub Frame", *"XYZ" * len(names)], ["", "", *["mm"] * 3 * len(names)],
    ]  # fmt: skip
    after = [[], ["Model Outputs"], [rate], ["Frame", "Sub Frame", "X"], [1, 0, 5.5]]
    return _text([*head, *_rows(metres * 1000, lambda index: [first + index, 0]), *after], ",")


def motive(metres, names=NAMES, rate=30, first=1):
    count = 3 * len(names)
    head = [
        ["Format Version", 1.23, "Export Frame Rate", rate, "Total Exported Frames", len(metres),
         "Length Units", "Meters"],
        [],
        ["", "Type", *["Rigid Body"] * 7, *["Marker"] * count],
        ["", "Name", *["Box"] * 7, *_thrice(f"Anna:{name}" for name in names)],
        ["", "ID", *[1] * (7 + count)],
        ["", "", *["Rotation"] * 4, *["Position"] * (3 + count)],
        ["Frame", "Time (Seconds)", *"XYZW", *"XYZ" * (1 + len(names))],
    ]  # fmt: skip
    rows = _rows(metres, lambda index: [first + index, f"{index / rate:.6f}", 0, 0, 0, 1, 2, 2, 2], 6)
    return _text([*head, *rows], ",")


def qualisys(metres, names=NAMES, rate=30, first=1):
    head = [
        ["NO_OF_FRAMES", len(metres)], ["NO_OF_MARKERS", len(names)], ["FREQUENCY", rate],
        ["DATA_INCLUDED", "3D"], ["MARKER_NAMES", *names],
        ["Frame", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ")],
    ]  # fmt: skip
    rows = _rows(np.nan_to_num(metres) * 1000, lambda index: [first + index, f"{index / rate:.5f}"])
    return _text([*head, *rows], "\t")


def write_c3d(path, metres, names=NAMES, rate=30, first=1, events=(), parameters=None):
    """Through ezc3d. Events are (minutes, seconds, context, label)."""
    import ezc3d

    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [rate]
    file["parameters"]["POINT"]["LABELS"]["value"] = list(names)
    file["parameters"]["POINT"]["UNITS"]["value"] = ["mm"]
    file["header"]["points"]["first_frame"] = first - 1
    file["data"]["points"] = np.concatenate([metres.T * 1000, np.ones((1, *metres.shape[1::-1]))])
    for minutes, seconds, context, label in events:
        file.add_event([minutes, seconds], context=context, label=label)
    for name, value in (parameters or {}).items():
        file.add_parameter(*name.split(":"), value)
    file.write(str(path))
    return path


def lengthen_c3d(path, frames):
    """Repeat the frames of a file from `write_c3d`, past what its header can count."""
    content = bytearray(path.read_bytes())
    points, _, first, last, _, _, _, block = np.frombuffer(content[2:18], "<u2").tolist()
    start, frame_bytes = 512 * (block - 1), 16 * points
    content[8:10] = min(first + frames - 1, 65_535).to_bytes(2, "little")
    cycle = content[start : start + (last - first + 1) * frame_bytes]
    with path.open("wb") as file:
        file.write(content[:start])
        for done in range(0, frames * frame_bytes, len(cycle)):
            file.write(cycle[: frames * frame_bytes - done])
        file.write(bytes(-file.tell() % 512))
    return path


POINT_FORMATS = {
    "take.trc": trc,
    "table.csv": table,
    "long.csv": long_table,
    "nexus.csv": nexus,
    "motive.csv": motive,
    "qualisys.tsv": qualisys,
}


def bvh(angles, orders=None, frame_time="0.0333333", joints=JOINTS):
    """The walker's skeleton in centimetres, from (frames, 3 + 3 * joints): the root's place, then degrees."""
    orders = dict(zip(joints, orders or ["ZXY"] * len(joints), strict=True))

    def joint(name):
        parent, offset = joints[name]
        channels = ([] if parent else [f"{a}position" for a in "XYZ"]) + [
            f"{a}rotation" for a in orders[name]
        ]
        children = [child for child in joints if joints[child][0] == name]
        return [
            f"{'JOINT' if parent else 'ROOT'} {name}",
            "{",
            "OFFSET " + " ".join(f"{100 * value:g}" for value in offset),
            f"CHANNELS {len(channels)} {' '.join(channels)}",
            *(line for child in children for line in joint(child)),
            *([] if children else ["End Site", "{", "OFFSET 0 0 1", "}"]),
            "}",
        ]

    head = ["HIERARCHY", *joint("Hips"), "MOTION", f"Frames: {len(angles)}", f"Frame Time: {frame_time}"]
    return "\n".join(head) + "\n" + _text(_rows(angles, digits=4), " ")


def bvh_motion(frames=20, seed=0, degrees=15, joints=JOINTS):
    motion = np.random.default_rng(seed).uniform(-degrees, degrees, (frames, 3 + 3 * len(joints))).round(4)
    motion[:, 2] += 95
    return motion


ASF = """\
:version 1.10
:units
  length 0.45
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name lfemur
    direction 0.6 -0.8 0
    length 7
    axis 10 -30 20 XYZ
    dof rx ry rz
    limits (-160.0 20.0)
           (-70.0 70.0)
           (-60.0 70.0)
  end
  begin
    name ltibia
    direction 0 -1 0
    length 8
    axis 0 0 20 XYZ
    dof rx
  end
  begin
    name lowerback
    direction 0 1 0
    length 9
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root lfemur lowerback
    lfemur ltibia
  end
"""


def amc(values, first=1):
    """For `ASF`, from (frames, 10): the root's six numbers, the femur's three and the tibia's one."""
    rows = [[":FULLY-SPECIFIED"], [":DEGREES"]]
    for index, row in enumerate(_rows(values, digits=4)):
        rows += [[first + index], ["root", *row[:6]], ["ltibia", row[9]], ["lfemur", *row[6:9]]]
    return _text(rows, " ")
