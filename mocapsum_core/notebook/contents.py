"""The lanes or the tables that a value holds.

Kinds are told by what they offer or by name, since importing every class would load the pattern models.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import structs

from mocapsum_core.api.lookup import lanes_held, tables_held
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.lane_lookup import all_lanes
from mocapsum_core.project.context import Context
from mocapsum_core.project.model import Lane, Project
from mocapsum_core.recording import Recording
from mocapsum_core.takes import OpenTake
from mocapsum_core.util.table import Table

if TYPE_CHECKING:
    from mocapsum_core.features.autoencoder import AutoEncoder
    from mocapsum_core.patterns.model import PatternModel


def context_of(value: Any, take: Recording | OpenTake | None = None) -> Context | None:
    """That of `take`, or else of the take that `value` is or knows."""
    take = take if take is not None else value
    context: Context | None = Context(take) if isinstance(take, Recording | OpenTake) else value._context
    if context and type(value).__name__ == "FoundBeats":
        # Its bars are those that were found, whatever the project holds.
        return Context(context.take, structs.replace(context.project, beats=value.counts))
    return context


def lanes_in(value: Any) -> list[Lane] | None:
    """None if it is not made of lanes."""
    if isinstance(value, OpenTake):
        with suppress(MocapError):  # an annotation file that cannot be read
            return all_lanes(value).lanes
        value = value.project
    return value.open_lanes() if isinstance(value, Project) else lanes_held(value)


def tables_in(value: Any) -> list[Table]:
    """The main one first. Empty for what is shown as a picture alone."""
    match type(value).__name__:
        case "MarkingModel":
            return list(value.quality.tables())
        case "PatternModel":
            return [_pattern_table(value)]
        case "AutoEncoder":
            return [_encoder_table(value)]
    return tables_held(value)


def _pattern_table(model: "PatternModel") -> Table:
    owners = [model.labels[owner] for owner in model.hhmm.owner.tolist()]
    rows = list(zip(owners, model.substate_labels, strict=True))
    return Table(f"A model of {len(model.labels)} patterns", ("Pattern", "Substate"), rows)


def _encoder_table(encoder: "AutoEncoder") -> Table:
    note = f"Its code has {encoder.code_size} values, and its error is {encoder.error_ratio:.2f} of PCA's."
    return Table("An auto-encoder", ("Point",), [(name,) for name in encoder.joints], note)
