"""Words for a mark, a lane or a fault, as tooltips and the status line give them."""

import math

from PySide6.QtCore import QCoreApplication

from mocapsum_app.session.session import Session
from mocapsum_core.project.beats import said_at
from mocapsum_core.project.model import LEARNED, Item, Lane, Mark, Segment, caption_of
from mocapsum_core.recording import format_time

MOST_NAMED = 6


def describe_origin(item: Item) -> str:
    source = item.source
    if source == LEARNED:
        source = QCoreApplication.translate("Timeline", "the learned model")
    return {
        "placed": QCoreApplication.translate("Timeline", "placed"),
        "accepted": QCoreApplication.translate("Timeline", "accepted from {0}"),
        "computed": QCoreApplication.translate("Timeline", "computed by {0}"),
        "imported": QCoreApplication.translate("Timeline", "imported"),
    }[item.origin].format(source)


def percent(share: float) -> str:
    """Rounded down, so that only certainty reads 100%."""
    return f"{math.floor(round(100 * share, 6))}%" if math.isfinite(share) else ""


def describe_confidence(item: Item) -> str:
    if item.confidence is None:
        return ""
    return QCoreApplication.translate("Timeline", "confidence {0}").format(percent(item.confidence))


def describe_count(row: int, session: Session) -> str:
    """Such as "bar 2, count 3 &"; empty where there are no counts."""
    said = said_at(session.project.beats, row)
    return QCoreApplication.translate("Timeline", "bar {0}, count {1}").format(*said) if said else ""


def describe_item(item: Mark | Segment, session: Session) -> str:
    clock = session.playback.clock
    name = next((entry.name for entry in session.project.vocabulary if entry.code == item.label), "")
    frames = "–".join(dict.fromkeys(str(clock.frame_at(row)) for row in (item.start, item.stop - 1)))
    facts = [
        QCoreApplication.translate("Timeline", "frame {0}").format(frames),
        format_time(clock.time_at(item.start)),
        describe_count(item.start, session),
    ]
    if isinstance(item, Mark) and item.rank:
        facts.append(QCoreApplication.translate("Timeline", "rank {0}").format(item.rank))
    facts.append(describe_confidence(item))
    lines = [
        _joined(caption_of(item), name, item.dancer),
        _joined(*facts),
        _joined(item.author, describe_origin(item), item.verdict),
        item.note,
    ]
    return "\n".join(filter(None, lines))


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def describe_lane(lane: Lane, session: Session) -> str:
    lines = [_joined(lane.name, lane.author, str(len(lane.standing())))]
    if made := lane.provenance:
        plain = {
            name: value for name, value in made.parameters.items() if isinstance(value, str | int | float)
        }
        lines += [f"{made.method} (mocapsum {made.version})"]
        lines += [f"{name}: {value}" for name, value in plain.items() if value != ""]
    return "\n".join(lines)


def describe_faults(row: int, session: Session) -> str:
    cleaned = session.cleaning.cleaned
    take = session.recording
    lines = []
    if cleaned is None or take is None or not take.clock.holds(row):
        return ""
    if cleaned.corrupted[row]:
        lines.append(QCoreApplication.translate("Timeline", "Corrupted frame: never a key frame"))
    for title, spans in (
        (QCoreApplication.translate("Timeline", "Gap, filled: {0}"), cleaned.gaps),
        (QCoreApplication.translate("Timeline", "Swapped, mended: {0}"), cleaned.swaps),
        (QCoreApplication.translate("Timeline", "Ghost, dropped: {0}"), cleaned.ghosts),
    ):
        here = [point for span in spans if span.start <= row < span.stop for point in span.points]
        names = [(take.point_names or take.feature_names)[point] for point in here]
        listed = ", ".join(names[:MOST_NAMED])
        if len(names) > MOST_NAMED:
            listed += " …"
        if names:
            lines.append(title.format(listed))
    return "\n".join(lines) or QCoreApplication.translate(
        "Timeline", "How fast the dancers move. Yellow is a gap, blue a swap, red a corrupted frame."
    )
