"""What a result must know of its take to give frame numbers, seconds, counts and poses."""

from typing import NamedTuple

from mocapsum_core.project.model import Project
from mocapsum_core.project.opening import OpenTake
from mocapsum_core.project.settings import Beats, Corrections
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording


class Context(NamedTuple):
    recording: Recording
    beats: Beats = Beats()
    vocabulary: tuple[Label, ...] = ()
    corrections: Corrections = Corrections()

    @classmethod
    def of(cls, take: Recording | OpenTake, project: Project | None = None) -> "Context":
        """Without `project`, an opened take's own is used."""
        if isinstance(take, OpenTake):
            return cls.of(take.recording, project or take.project)
        return cls(take, project.beats, project.vocabulary, project.corrections) if project else cls(take)
