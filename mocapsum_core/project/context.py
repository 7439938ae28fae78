"""What a result must know of its take to give frame numbers, seconds, counts and poses."""

import weakref
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import Beats
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording


class Opened(Protocol):
    """An `OpenTake`, whose module needs this one."""

    recording: Recording
    project: Project


@dataclass(frozen=True)
class Context:
    """The project is read whenever it is asked for, so that counts and labels are those of now."""

    take: Recording | Opened
    given_project: Project | None = None
    """In place of an opened take's own."""
    motion: weakref.ref[Recording] | None = None
    """Where `take` has only the name and the clock: the whole recording, while anything else holds it."""

    @property
    def recording(self) -> Recording:
        if self.motion and (whole := self.motion()) is not None:
            return whole
        return self.take if isinstance(self.take, Recording) else self.take.recording

    @property
    def has_motion(self) -> bool:
        return self.motion is None or self.motion() is not None

    @property
    def project(self) -> Project:
        return self.given_project or (Project() if isinstance(self.take, Recording) else self.take.project)

    @property
    def beats(self) -> Beats:
        return self.project.beats

    @property
    def vocabulary(self) -> tuple[Label, ...]:
        return self.project.vocabulary

    def without_motion(self) -> "Context":
        """The same, but it does not keep the recording in memory."""
        if self.motion:
            return self
        whole = self.recording
        outline = Recording(
            whole.rate,
            np.empty((len(whole), 0, 3), np.float32),
            first_frame=whole.first_frame,
            sources=whole.sources,
            frame_times=whole.frame_times,
        )
        return Context(outline, self.project, weakref.ref(whole))
