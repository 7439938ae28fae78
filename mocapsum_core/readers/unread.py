"""Files that people bring and that are not read, each with what to open instead."""

from pathlib import Path

_BY_BLENDER = "import it into Blender, and export the animation as BVH or glTF (.glb)"
_KINDS = {
    ".asf": ("only a skeleton", "open the .amc file that moves it"),
    ".fbx": (
        "an FBX file, which is not read",
        f"export BVH or C3D from the program that made it, or {_BY_BLENDER}",
    ),
    ".blend": ("a Blender scene", "export its animation as BVH or glTF (.glb)"),
    ".dae": ("a COLLADA file", "export BVH or glTF (.glb) from the program that made it"),
    ".usd .usda .usdc .usdz": ("a USD scene", _BY_BLENDER),
    ".abc": (
        "an Alembic cache, without a skeleton",
        "export BVH or glTF (.glb) from the program that made it",
    ),
    ".ma .mb .max .c4d": ("a 3D program's own scene", f"export FBX, {_BY_BLENDER}"),
    ".vmd": ("a MikuMikuDance motion", "apply it to its model in Blender, and export BVH or glTF (.glb)"),
    ".anim": ("a Unity or Maya clip", f"export FBX, {_BY_BLENDER}"),
    ".htr": ("a Motion Analysis skeleton file", "export TRC or C3D from Cortex"),
    ".mvn": ("Xsens MVN's own recording", "export MVNX or BVH from MVN"),
    ".tak": ("OptiTrack Motive's own take", "export C3D, CSV or BVH from Motive"),
    ".qtm": ("Qualisys Track Manager's own recording", "export C3D or TSV from QTM"),
    ".x2d .x1d .xcp .vsk .mcp": ("one of Vicon's own files", "export C3D from Nexus or Shōgun"),
    ".cmo .cmz": ("a Visual3D workspace", "export C3D from Visual3D"),
    ".osim": ("an OpenSim model, without motion", "open the .mot file of angles or the .trc file of markers"),
    ".xef": ("a Kinect Studio recording", "export the joints' positions as CSV"),
    ".slp": ("a SLEAP project", "choose Export Analysis HDF5 or CSV in SLEAP"),
    ".pkl .pickle .pt .pth .joblib": (
        "a Python pickle, which could run any code when opened",
        "save its joints' positions as an .npy array (frames, joints, 3)",
    ),
    ".mat": (
        "a MATLAB file",
        "save the positions as CSV with writetable, or export C3D from where they came",
    ),
    ".xlsx .xls .xlsm .ods .numbers": ("a spreadsheet", "save the sheet of positions as CSV"),
    ".parquet .feather .nwb .nc": ("a kind of data store", "save the positions as CSV"),
    ".json": (
        "JSON, but not OpenPose's",
        "save the keypoints as CSV, or as an .npy array (frames, joints, 2 or 3)",
    ),
    ".zip .7z .rar .tar .gz": ("an archive", "unpack it, and open the recording inside"),
}
_BY_SUFFIX = {suffix: kind for suffixes, kind in _KINDS.items() for suffix in suffixes.split()}


def what_to_open_instead(path: Path) -> str | None:
    """A sentence, or None for a suffix that is not known."""
    kind = _BY_SUFFIX.get(path.suffix.lower())
    return f"{path.name} is {kind[0]}: {kind[1]}." if kind else None
