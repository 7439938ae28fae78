"""OpenPose's output: a folder with a JSON file for each frame, which lists its people in no fixed order."""

import re
from pathlib import Path

import msgspec
import numpy as np

from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import Capture, check_size, number_frames
from mocapsum_core.readers.joint_arrays import name_joints
from mocapsum_core.readers.keypoints import drop_doubtful
from mocapsum_core.readers.people import check_people, follow, side_by_side
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced, portion
from mocapsum_core.util.text import read_text

MAX_FRAME_BYTES = 4 * 2**20
MAX_FILES = 1_000_000
_NUMBERED = re.compile(r"(?P<video>.*?)(?P<frame>\d{1,18})(_keypoints)?\.json", re.IGNORECASE)


class _Person(msgspec.Struct):
    pose_keypoints_2d: list[float | None] = []
    pose_keypoints_3d: list[float | None] = []
    pose_keypoints: list[float | None] = []
    """The 2D points, before OpenPose 1.3."""
    face_keypoints_2d: list[float | None] = []
    hand_left_keypoints_2d: list[float | None] = []
    hand_right_keypoints_2d: list[float | None] = []

    @property
    def has_details(self) -> bool:
        return any(
            map(any, (self.face_keypoints_2d, self.hand_left_keypoints_2d, self.hand_right_keypoints_2d))
        )


class _Frame(msgspec.Struct):
    people: list[_Person]


def is_frame(path: Path) -> bool:
    try:
        _people(path)
    except MocapError:
        return False
    return True


def frames_in(folder: Path) -> list[Path]:
    """In the order of their numbers. Empty if the folder's numbered JSON files are something else."""
    numbered = [path for path in folder.iterdir() if _NUMBERED.fullmatch(path.name) and path.name[0] != "."]
    files = sorted(numbered, key=_video_and_frame)
    return files if any(map(is_frame, files[:2] + files[-1:])) else []


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    files = frames_in(path)
    numbers = _frame_numbers(path, files)
    if options.rate is None:
        raise MissingOption(f"The keypoints in {path.name} state no frame rate", "rate", advice="give --rate")
    warnings: list[str] = []
    found = _poses(path, files, warnings, portion(progress, 0, 0.7))
    poses = np.concatenate(found)
    positions = poses[..., :-1]
    warnings += drop_doubtful(positions, poses[..., -1])
    positions[~(np.isfinite(positions).all(axis=2) & positions.any(axis=2))] = np.nan
    if np.isnan(positions).all():
        raise MocapError(f"No point of {path.name} is seen in any frame.")
    names, marker_set = name_joints(path, positions, options, warnings, usual="halpe")
    frames = np.split(positions, np.cumsum([len(each) for each in found[:-1]], dtype=int))
    people, notes = follow(path, frames, portion(progress, 0.7, 1))
    capture = side_by_side(path, people, names)
    capture.marker_set = marker_set
    capture.warnings += warnings + notes
    number_frames(path, capture, numbers)
    return capture


def _video_and_frame(path: Path) -> tuple[str, int]:
    match = _NUMBERED.fullmatch(path.name)
    assert match
    return match["video"], int(match["frame"])


def _frame_numbers(folder: Path, files: list[Path]) -> Array:
    if len(files) > MAX_FILES:
        raise MocapError(f"{folder.name} has {len(files):,} frames, more than the limit of {MAX_FILES:,}.")
    videos, numbers = zip(*map(_video_and_frame, files), strict=True)
    if videos[0] != videos[-1]:
        raise MocapError(
            f"{folder.name} holds the frames of several videos, such as {files[0].name} and "
            f"{files[-1].name}: give each video a folder of its own."
        )
    return np.array(numbers, float)


def _people(file: Path) -> list[_Person]:
    if not file.is_file() or file.stat().st_size > MAX_FRAME_BYTES:
        raise MocapError(
            f"{file.name} is not a file of at most {MAX_FRAME_BYTES // 2**20} MB, as a frame is."
        )
    try:
        try:
            return msgspec.json.decode(file.read_bytes(), type=_Frame, strict=False).people
        except msgspec.DecodeError:
            # Scripts write NaN for a gap, which JSON does not allow, and editors change the encoding.
            text = re.sub(r"-?\b(NaN|nan|Infinity)\b", "null", read_text(file))
            return msgspec.json.decode(text, type=_Frame, strict=False).people
    except (ValueError, RecursionError) as error:
        raise MocapError(f"{file.name} is not a whole frame of OpenPose's keypoints.") from error


def _poses(folder: Path, files: list[Path], warnings: list[str], progress: Progress) -> list[Array]:
    """For each file (people, points, axes + 1), with the confidence last."""
    frames: list[list[Array]] = []
    shape: tuple[int, ...] = ()
    has_details = False
    for file in paced(files, progress, f"Reading {folder.name}", 64):
        if file == files[-1] and not is_frame(file):  # OpenPose was stopped while it wrote
            warnings.append(f"The last frame, {file.name}, cannot be read, and is a gap.")
            frames.append([])
            continue
        people = _people(file)
        check_people(file, len(people))
        has_details = has_details or any(person.has_details for person in people)
        poses = [pose for person in people if len(pose := _pose(file, person))]
        for pose in poses:
            shape = shape or pose.shape
            if pose.shape != shape:
                raise MocapError(f"{file.name} has other keypoints than the {shape[0]} of those before it.")
            check_size(folder, len(files), len(pose))
        frames.append(poses)
    if not shape:
        raise MocapError(f"OpenPose found nobody in any frame of {folder.name}.")
    if has_details:
        warnings.append("The body's keypoints are read; those of the face and the hands are left out.")
    return [np.array(poses, np.float32).reshape(len(poses), *shape) for poses in frames]


def _pose(file: Path, person: _Person) -> Array:
    values = person.pose_keypoints_3d or person.pose_keypoints_2d or person.pose_keypoints
    width = 4 if person.pose_keypoints_3d else 3
    if len(values) % width:
        raise MocapError(f"A person in {file.name} has {len(values)} numbers, not {width} for each keypoint.")
    return np.array(values, np.float32).reshape(-1, width)
