"""A metric with its baselines, and what each metric means."""

import math
from dataclasses import dataclass, field
from typing import SupportsFloat

# key: (title, unit, meaning)
MEANINGS = {
    "f1": (
        "F1",
        "",
        "The one figure to report: precision and recall together, with each mark matched at most once; "
        "1 is perfect.",
    ),
    "recall": ("Recall", "", "The share of the reference's marks that have a key frame of their own nearby."),
    "precision": ("Precision", "", "The share of the key frames that have a mark of their own nearby."),
    "shift_p": (
        "Luck (p)",
        "",
        "How often the same key frames, slid round by a random time, match at least as many marks; "
        "above 0.05, luck could explain the agreement.",
    ),
    "same_label": ("Same label", "", "The share of the matched pairs whose labels agree."),
    "mark_to_key_s": (
        "Mark to nearest key frame",
        "s",
        "How far the average mark is from a key frame; it grows when marks are missed.",
    ),
    "key_to_mark_s": (
        "Key frame to nearest mark",
        "s",
        "The paper's average shift; never read it alone, since key frames heaped on one mark score well.",
    ),
    "key_to_mark_sd_s": ("Spread of that shift", "s", "The standard deviation of the key frames' shifts."),
    "key_to_mark_min_s": ("Smallest shift", "s", "The best key frame's shift; one lucky frame makes it 0."),
    "key_to_mark_max_s": ("Largest shift", "s", "How far the worst key frame is from any mark."),
    "correlation": (
        "Best correlation",
        "",
        "How like its most similar key frame the average frame is, leaving out corrupted frames; "
        "1 is identical.",
    ),
    "correlation_with_corrupted": (
        "Best correlation, all frames",
        "",
        "The same, counting corrupted frames as they were captured.",
    ),
    "rebuild_error": (
        "Rebuild error, average joint",
        "cm",
        "How far a joint is from its real place, on average, when the poses between the key poses are "
        "filled in by straight lines. Travel over the floor does not count, and it needs no marks.",
    ),
    "rebuild_error_worst": (
        "Rebuild error, worst joint",
        "cm",
        "The farthest that any joint is from its real place in that motion.",
    ),
    "accuracy": (
        "Accuracy",
        "",
        "The share of the reference's frames that agree, once each pattern is paired with at most one label.",
    ),
    "label_accuracy": (
        "Accuracy by name",
        "",
        "The share of the reference's frames with the very same label.",
    ),
    "ari": (
        "Adjusted Rand index",
        "",
        "Whether both lanes group the frames alike, whatever they call them; 1 is perfect, 0 is unrelated.",
    ),
    "boundary_f1": (
        "Boundary F1",
        "",
        "Whether segments start and end at the same moments, with each boundary matched at most once.",
    ),
}
CHANNEL_REBUILD_ERROR = (
    "Rebuild error",
    "",
    "The root mean square error of a channel, when the frames between the key frames are filled in by "
    "straight lines: in standard deviations for features, and as a share of the contrast for pictures.",
)
"""What `rebuild_error` means in a take without joints."""


@dataclass(frozen=True)
class Metric:
    """One score of a candidate lane, beside its two baselines.

    Attributes
    ----------
    key, title, meaning : str
        Its name in programs, its name for people, and a sentence that explains it.
    value : float or None
        None where it does not exist, like the precision of an empty lane.
    unit : str
        ``"s"``, ``"cm"`` or empty.
    even : float or None
        What as many evenly spaced frames, or equally long segments, score.
    chance : float or None
        What the candidate scores on average when slid round by a random time.
    """

    key: str
    title: str = field(repr=False)
    value: float | None
    unit: str
    even: float | None
    chance: float | None
    meaning: str = field(repr=False)

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


def number(value: SupportsFloat | None) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value)


def metric(
    key: str,
    value: SupportsFloat,
    even: SupportsFloat | None,
    chance: SupportsFloat,
    has_joints: bool = True,
) -> Metric:
    title, unit, meaning = MEANINGS[key]
    if key == "rebuild_error" and not has_joints:
        title, unit, meaning = CHANNEL_REBUILD_ERROR
    return Metric(key, title, number(value), unit, number(even), number(chance), meaning)
