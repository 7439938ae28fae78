"""What an opened take's project supplies, so that a script gives what the command line gives."""

from collections.abc import Collection
from typing import Any

from mocapsum_core.api.arguments import Arguments
from mocapsum_core.project.beats import uneven_bar
from mocapsum_core.project.settings import Corrections
from mocapsum_core.takes import OpenTake

ANALYSES = {
    "align",
    "beats",
    "classify",
    "compare_methods",
    "discover",
    "footfalls",
    "summarize",
    "summarize_figures",
}
"""Their results would sway someone who is annotating blind."""


def with_saved(function: str, parameters: Collection[str], given: dict[str, Any], call: Arguments) -> None:
    """Add to `given` what the projects hold for those of `parameters` that the caller left out."""
    opened = [take for take in call.takes["take"] if isinstance(take, OpenTake)]
    if function in ANALYSES:
        for take in (*opened, *call.takes["other"]):
            if isinstance(take, OpenTake):
                take.project.refuse_if_blind()
    saved = {name: _corrections(name, call) for name in parameters if name.endswith("corrections")}
    if opened and opened[0] is call.takes["take"][0]:
        project = opened[0].project
        saved |= {
            "project": project,
            "counts": project.beats,
            "beats": project.beats,
            "vocabulary": project.vocabulary,
        }
        if function == "export":
            del saved["counts"]  # there it says whether a clip shows them
        if function == "beats":
            saved |= {"media": project.media, "bar": uneven_bar(project.beats)}
        if function == "summarize_figures":
            from mocapsum_core.exchange.summaries import SummarySource

            source = SummarySource.of(project, given.get("figures"))
            given["figures"] = source.figures
            saved["footfalls"] = source.footfalls
    if function == "align":
        saved |= _pinning_marks(call)
    for name in saved.keys() & parameters:
        given.setdefault(name, saved[name])
    if "inputs" in parameters:
        given["inputs"] = [*given.get("inputs", ()), *call.files, *(take.file.path for take in opened)]


def _pinning_marks(call: Arguments) -> dict[str, Any]:
    from mocapsum_core.matching.alignment.pins import pinning_marks

    takes = {name: call.takes_for(name)[0] for name in ("marks", "to_marks")}
    return {name: pinning_marks(take.project) for name, take in takes.items() if isinstance(take, OpenTake)}


def _corrections(name: str, call: Arguments) -> Any:
    """One for each take, where there are several."""
    takes = call.takes_for(name)
    each = [take.project.corrections if isinstance(take, OpenTake) else Corrections() for take in takes]
    return each[0] if len(each) == 1 else each
