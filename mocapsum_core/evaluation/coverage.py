"""How well key poses stand for the whole motion. This needs no marks."""

from dataclasses import dataclass

from mocapsum_core.recording import Array


@dataclass(frozen=True)
class CorrelationCurve:
    """The paper's Figure 8: each frame's best correlation with a key frame. Long takes are thinned."""

    indices: Array
    values: Array
    corrupted: Array
    """Which of `indices` are corrupted frames."""
