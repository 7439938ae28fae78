"""How a type checker sees `calling.public`: takes, lanes and studies are wider, and the rest is unchanged."""

from collections.abc import Callable, Iterable, Sequence
from typing import Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

from mocapsum_core.exchange.importing import Imported
from mocapsum_core.learning.lessons import Lesson
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.study.folder import Study
from mocapsum_core.takes import OpenTake, StrPath
from mocapsum_core.util.shown import Shown
from mocapsum_core.util.table import Table

_P = ParamSpec("_P")
_R_co = TypeVar("_R_co", covariant=True)
_R = TypeVar("_R")

class _HasLane(Protocol):
    def to_lane(self) -> Lane: ...

AnyTake: TypeAlias = Recording | OpenTake | StrPath
AnyLane: TypeAlias = Lane | _HasLane | Imported | StrPath | Sequence[Mark] | Sequence[Segment]

class _OnTake(Protocol[_P, _R_co]):
    def __call__(self, take: AnyTake, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class _OnTakes(Protocol[_P, _R_co]):
    def __call__(self, take: AnyTake | Sequence[AnyTake], *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class _OnStudy(Protocol[_P, _R_co]):
    def __call__(self, study: Study | StrPath, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class _OnTwoTakes(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, other: AnyTake | None = None, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnLane(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, lane: AnyLane | None = None, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnReference(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, reference: AnyLane | None = None, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnFigures(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, figures: AnyLane | None = None, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnExamples(Protocol[_P, _R_co]):
    def __call__(self, take: AnyTake, examples: AnyLane, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class _OnLanes(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, lanes: AnyLane | Sequence[AnyLane], *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnTwoLanes(Protocol[_P, _R_co]):
    def __call__(
        self, take: AnyTake, reference: AnyLane, candidate: AnyLane, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnFile(Protocol[_P, _R_co]):
    def __call__(self, path: StrPath, take: AnyTake, *args: _P.args, **kwargs: _P.kwargs) -> _R_co: ...

class _OnEachTake(Protocol[_P, _R_co]):
    def __call__(
        self, takes: Iterable[AnyTake | tuple[Recording, Corrections]], *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnLessons(Protocol[_P, _R_co]):
    def __call__(
        self, lessons: Sequence[Lesson] | Sequence[OpenTake | StrPath], *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

class _OnTables(Protocol[_P, _R_co]):
    def __call__(
        self, tables: Table | Sequence[Table] | Shown, *args: _P.args, **kwargs: _P.kwargs
    ) -> _R_co: ...

def on_tables(function: Callable[Concatenate[Table, _P], _R]) -> _OnTables[_P, _R]: ...
def on_take(function: Callable[Concatenate[Recording, _P], _R]) -> _OnTake[_P, _R]: ...
def on_takes(function: Callable[Concatenate[Recording, _P], _R]) -> _OnTakes[_P, _R]: ...
def on_study(function: Callable[Concatenate[Study, _P], _R]) -> _OnStudy[_P, _R]: ...
def on_two_takes(function: Callable[Concatenate[Recording, Recording, _P], _R]) -> _OnTwoTakes[_P, _R]: ...
def on_lane(function: Callable[Concatenate[Recording, Lane, _P], _R]) -> _OnLane[_P, _R]: ...
def on_reference(function: Callable[Concatenate[Recording, Lane, _P], _R]) -> _OnReference[_P, _R]: ...
def on_figures(function: Callable[Concatenate[Recording, Lane, _P], _R]) -> _OnFigures[_P, _R]: ...
def on_examples(function: Callable[Concatenate[Recording, list[Mark], _P], _R]) -> _OnExamples[_P, _R]: ...
def on_lanes(function: Callable[Concatenate[Recording, Lane, _P], _R]) -> _OnLanes[_P, _R]: ...
def on_two_lanes(function: Callable[Concatenate[Recording, Lane, Lane, _P], _R]) -> _OnTwoLanes[_P, _R]: ...
def on_file(function: Callable[Concatenate[str, Recording, _P], _R]) -> _OnFile[_P, _R]: ...
def on_each_take(function: Callable[Concatenate[list[Recording], _P], _R]) -> _OnEachTake[_P, _R]: ...
def on_lessons(function: Callable[Concatenate[list[Lesson], _P], _R]) -> _OnLessons[_P, _R]: ...
