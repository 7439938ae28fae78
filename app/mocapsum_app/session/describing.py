"""Words for a mark, a lane or a fault, as tooltips and the status line give them."""

import math

from PySide6.QtCore import QCoreApplication

from mocapsum_app.session.naming import method_behind, shown_name, shown_note
from mocapsum_app.session.session import Session
from mocapsum_core.body.names import dancer_title
from mocapsum_core.keyframes.catalog import METHODS as KEY_FRAME_METHODS
from mocapsum_core.patterns.catalog import METHODS as PATTERN_METHODS
from mocapsum_core.patterns.titles import step_title
from mocapsum_core.project.beats import said_at
from mocapsum_core.project.following import is_stale
from mocapsum_core.project.model import LEARNED, Item, Lane, Mark, Segment, caption_of
from mocapsum_core.recording import format_time
from mocapsum_core.util.methods import Parameter

MOST_NAMED = 6


def describe_origin(item: Item) -> str:
    source = item.source
    if source == LEARNED:
        source = QCoreApplication.translate("Timeline", "the learned model")
    elif method := (KEY_FRAME_METHODS if isinstance(item, Mark) else PATTERN_METHODS).get(source):
        source = f"“{method.plain_title or method.title}”"
    elif item.origin == "computed":
        return QCoreApplication.translate("Timeline", "found by mocapsum")
    return {
        "placed": QCoreApplication.translate("Timeline", "placed"),
        "accepted": QCoreApplication.translate("Timeline", "accepted from {0}"),
        "computed": QCoreApplication.translate("Timeline", "found by {0}"),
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
        _joined(caption_of(item), name, dancer_title(item.dancer)),
        _joined(*facts),
        _joined(item.author, describe_origin(item), item.verdict),
        shown_note(item),
    ]
    return "\n".join(filter(None, lines))


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def describe_lane(lane: Lane, session: Session) -> str:
    count = QCoreApplication.translate("Timeline", "Marks: {0}")
    if lane.kind == "segments":
        count = QCoreApplication.translate("Timeline", "Segments: {0}")
    lines = [_joined(shown_name(lane), lane.author, count.format(len(lane.standing())))]
    if lane.provenance and (method := method_behind(lane)):
        lines.append(method.help)
        if method.plain_title:
            stored = QCoreApplication.translate("Timeline", "The method is {0}, and exported files say so.")
            lines.append(stored.format(method.title))
        for parameter in method.parameters:
            value = lane.provenance.parameters.get(parameter.name)
            if value not in (None, parameter.default):
                lines.append(_setting(parameter, value))
    if lane.substates:
        lines.append(QCoreApplication.translate("Timeline", "The thin strip shows each figure's steps."))
    if is_stale(lane, session.project.take):
        lines.append(QCoreApplication.translate("Timeline", "The take has changed since: analyse it again."))
    return "\n".join(lines)


def _setting(parameter: Parameter, value: object) -> str:
    if isinstance(value, bool):
        value = (
            QCoreApplication.translate("Timeline", "yes")
            if value
            else QCoreApplication.translate("Timeline", "no")
        )
    elif parameter.name == "dancer":
        value = dancer_title(str(value))
    elif value in parameter.choices:
        value = parameter.title_of(str(value))
    return f"{parameter.title}: {value}"


def describe_step(lane: Lane, row: int) -> str:
    """For the thin strip under a lane of patterns."""
    about = QCoreApplication.translate(
        "Timeline",
        "This strip shows the steps within each figure. A step has the same colour each time it is danced.",
    )
    steps = [step_title(step.label) for step in lane.substates if step.start <= row < step.stop]
    return "\n".join([*steps, about])


def describe_faults(row: int, session: Session) -> str:
    cleaned = session.cleaning.cleaned
    take = session.recording
    lines = []
    if cleaned is None or take is None or not take.clock.holds(row):
        return ""
    if cleaned.corrupted[row]:
        lines.append(QCoreApplication.translate("Timeline", "Faulty frame: never a key frame"))
    for title, spans in (
        (QCoreApplication.translate("Timeline", "Gap, filled: {0}"), cleaned.gaps),
        (QCoreApplication.translate("Timeline", "Swapped, mended: {0}"), cleaned.swaps),
        (QCoreApplication.translate("Timeline", "Stray marker, left out: {0}"), cleaned.ghosts),
    ):
        here = [point for span in spans if span.start <= row < span.stop for point in span.points]
        names = [(take.point_names or take.feature_names)[point] for point in here]
        listed = ", ".join(names[:MOST_NAMED])
        if len(names) > MOST_NAMED:
            listed += " …"
        if names:
            lines.append(title.format(listed))
    return "\n".join(lines) or QCoreApplication.translate(
        "Timeline",
        "How fast the dancers move. Yellow is a lost marker, blue a swapped pair, red a faulty frame.",
    )
