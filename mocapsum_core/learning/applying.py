"""Loading and applying a saved model of either kind: of patterns, or of someone's marking."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS
from mocapsum_core.learning.model import HEADER, MarkingModel, read_marking_model
from mocapsum_core.learning.suggestions import Suggestions, suggest
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.archives import holds_array
from mocapsum_core.util.progress import Progress, silent

# The modules of patterns load hmmlearn, which takes longer than applying a model of marking does.
if TYPE_CHECKING:
    from mocapsum_core.patterns.model import PatternModel
    from mocapsum_core.patterns.result import Patterns


def load_model(path: str | os.PathLike[str]) -> "PatternModel | MarkingModel":
    """Read a saved model. Every array is checked, and no code is run.

    Parameters
    ----------
    path : path
        A file from a model's `save`, `mocapsum study fit` or `mocapsum discover --save-model`.

    Returns
    -------
    PatternModel or MarkingModel

    Raises
    ------
    MocapError
        If the file is no model, is damaged, or was saved by a newer mocapsum.
    """
    path = Path(path)
    with suppress(OSError):  # the reader below says what is wrong with the file
        if holds_array(path, HEADER):
            return read_marking_model(path)
    from mocapsum_core.patterns.model import read_pattern_model

    return read_pattern_model(path)


def classify(
    take: Recording,
    model: "PatternModel | MarkingModel | str | os.PathLike[str]",
    *,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> "Patterns | Suggestions":
    """Label a take with a model's patterns, or suggest the marks or segments that it has learned.

    Parameters
    ----------
    take : Recording
        Its rate, units, place and body size need not be the model's. Points and features are matched by
        name. A model of marking needs all of its own; for patterns, up to a quarter may be missing.
    model : PatternModel, MarkingModel or path
        From `discover(take).model` or `learn`, or the file that it was saved in.
    corrections : Corrections
        The range to analyse, and the user's corrections to the cleaning.
    progress : callable
        Called with the share done (0 to 1) and the stage. It may raise `Cancelled`.

    Returns
    -------
    Patterns or Suggestions
        Both have `segments`, `warnings` and `to_lane()`, and `Suggestions` also `marks`. What the model
        does not know gets no label, so there may be none at all. The `warnings` say so, and name what had to
        be estimated or left out.

    Raises
    ------
    MocapError
        If the model cannot be read, or the take lacks what it was learned on, or only one of them is of 2D
        keypoints.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if isinstance(model, MarkingModel):
        return suggest(take, model, corrections, progress)
    from mocapsum_core.patterns.classification import label_patterns

    return label_patterns(take, model, corrections, progress)
