"""OpenSim's motion and storage files: joint angles and the like, which open as features."""

import re
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import (
    Capture,
    check_frame_count,
    check_growth,
    check_size,
    even_rate,
    plain_rate,
)
from mocapsum_core.readers.lines import Lines, open_lines
from mocapsum_core.readers.numbers import read_numbers
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, delimiter_of, parse_number, split_line
from mocapsum_core.util.progress import Progress

MAX_HEADER_LINES = 200
_TITLES = re.compile(r'[\s"]*time"?\s*[\t,;| ]\s*"?[^\s=,;|]', re.IGNORECASE)
_END = re.compile(r"\W*endheader", re.IGNORECASE)
_SETTING = re.compile(r'\W*(\w+)\s*[= ]\s*([^\s,;|"]+)')
_LOAD = re.compile(r"force|torque|moment|activation|reserve", re.IGNORECASE)
_COORDINATE = re.compile(r"pelvis_t|angle|flexion|rotation|^/jointset/", re.IGNORECASE)
_NOT_AN_ANGLE = re.compile(r"_t[xyz](?![a-z])|translation|\.|^/(?!jointset)", re.IGNORECASE)
"""Shifts, and the states of muscles."""
_FASTEST_RESAMPLED = 1000


def holds_motion(path: Path) -> bool:
    """False for forces and muscle activations, which usually lie beside the motion."""
    with open_lines(path) as lines:
        settings, names = _header(lines)
    others = [name for name in names if not _LOAD.search(name)]
    return any(settings.get("indegrees") == "yes" or _COORDINATE.search(name) for name in others)


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    with open_lines(path, progress) as lines:
        settings, names = _header(lines)
        if settings.get("datatype", "double") != "double":
            raise MocapError(
                f"{path.name} holds several numbers to a column ({settings['datatype'][:20]}): "
                "export the markers as .trc, or the joint angles as .mot."
            )
        stated = parse_number(settings.get("nrows") or settings.get("datarows") or "")
        check_size(path, stated or 0, channels=len(names))
        rows = read_numbers(lines, _row_delimiter(lines, len(names)), range(1, len(names) + 1), [0])
    capture = Capture(None, features=rows.values, names=names, warnings=lines.warnings)
    check_frame_count(path, capture, stated)
    if settings.get("indegrees") == "no" and (angles := _angles(names)):
        rows.values[:, angles] = np.degrees(rows.values[:, angles])
        capture.warnings.append(
            f"The {len(angles)} angles of {path.name} are changed from radians to degrees."
        )
    _set_rate(path, capture, rows.values, rows.exact[:, 0])
    return capture


def _header(lines: Lines) -> tuple[dict[str, str], list[str]]:
    """The settings in lower case, and the names of the columns after the time."""
    head = lines.peek(MAX_HEADER_LINES)
    start = next((row + 1 for row, line in enumerate(head) if _END.match(line)), 0)
    row = next((row for row in range(start, len(head)) if _TITLES.match(head[row][:200])), None)
    if row is None:
        raise MocapError(
            f"{lines.path.name} has no line of names, with “time” first, so it is not a whole OpenSim file."
        )
    settings = {match[1]: match[2] for line in head[:row] if (match := _SETTING.match(line[:200].lower()))}
    names = split_line(head[row].strip(), delimiter_of(head[row : row + 1], otherwise=SPACES))[1:]
    while names and not names[-1]:
        names.pop()
    lines.skip(row + 1)
    return settings, names


def _row_delimiter(lines: Lines, columns: int) -> str:
    """Rows may be set out with spaces, and decimal commas, under names that have tabs."""
    rows = lines.peek(10)
    if rows and "\t" not in rows[0] and ", " not in rows[0] and len(rows[0].split()) == columns + 1:
        return SPACES if not {";", "|"} & set(rows[0]) else delimiter_of(rows)
    return delimiter_of(rows, otherwise=SPACES)


def _angles(names: list[str]) -> list[int]:
    """The file does not say which columns are angles, so they are known only among a model's coordinates."""
    if not any(name == "pelvis_tilt" or name.startswith("/jointset/") for name in names):
        return []
    return [
        column for column, name in enumerate(names) if not (_NOT_AN_ANGLE.search(name) or _LOAD.search(name))
    ]


def _set_rate(path: Path, capture: Capture, values: Array, times: Array) -> None:
    """A simulation takes steps of varying length, and is sampled again at even times."""
    steps = np.diff(times)
    if not np.isfinite(times).all() or (steps < 0).any():
        raise MocapError(f"The times in {path.name} are missing or run backwards.")
    if not steps.any():
        return
    if rate := even_rate(np.arange(len(times)), times, most_jitter=0.4):
        capture.rate = rate
        return
    span = float(times[-1] - times[0])
    usual = max(float(np.median(steps[steps > 0])), 1 / _FASTEST_RESAMPLED)
    capture.rate = plain_rate(1 / usual, 0.01 / usual)
    check_growth(path, span * capture.rate * values.shape[1])
    even = times[0] + np.arange(round(span * capture.rate) + 1) / capture.rate
    capture.features = np.stack(
        [np.interp(even, times, each).astype(np.float32) for each in values.T], axis=1
    )
    capture.warnings.append(
        f"The times in {path.name} are uneven, so it is resampled at {capture.rate:.4g} Hz."
    )
