"""The labels that the default key frames give to repeated poses. They are numbers, and name no step."""

import re


def pose_label(number: int) -> str:
    return f"pose {number}"


def pose_number(label: str) -> int | None:
    """The number in a label that `pose_label` made; None for any other label."""
    match = re.fullmatch(r"pose ([0-9]{1,6})", label)
    return int(match[1]) if match else None
