"""The one way that long work reports progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the stage in a few words. Raises `Cancelled` to stop the work."""


def silent(done: float, stage: str) -> None:
    """The default callback: shows nothing and never cancels."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """A callback for one stage, which fills `start` to `stop` of the whole."""
    return lambda done, stage: progress(start + (stop - start) * done, stage)
