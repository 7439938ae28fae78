"""What the corner of the viewer says about the frame at the playhead."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QCoreApplication

from mocapsum_app.session.session import Session
from mocapsum_app.views.viewer.footprints import Trail
from mocapsum_core.body.names import dancer_title
from mocapsum_core.figures.mannequin import uncaptured
from mocapsum_core.recording import Recording


def frame_notes(session: Session, recording: Recording, trails: Sequence[Trail]) -> list[str]:
    index = session.playback.index
    notes = []
    if not np.isfinite(recording.positions[index]).any():
        notes.append(QCoreApplication.translate("Viewer", "Nothing was captured in this frame"))
    else:
        absent = ", ".join(
            dancer_title(dancer.name) for dancer in uncaptured(recording, index, recording.body.dancers)
        )
        if absent:
            notes.append(QCoreApplication.translate("Viewer", "{0} not captured").format(absent))
        if session.cleaning.cleaned and session.cleaning.cleaned.corrupted[index]:
            notes.append(QCoreApplication.translate("Viewer", "Faulty frame"))
    notes += _weight_notes(trails)
    if session.overlays.compared_index is not None:
        frame = recording.clock.frame_at(session.overlays.compared_index)
        notes.append(QCoreApplication.translate("Viewer", "Compared pose: frame {0}").format(frame))
    return notes


def _weight_notes(trails: Sequence[Trail]) -> list[str]:
    texts = {
        "left": QCoreApplication.translate("Viewer", "on the left foot"),
        "right": QCoreApplication.translate("Viewer", "on the right foot"),
        "both": QCoreApplication.translate("Viewer", "on both feet"),
        "neither": QCoreApplication.translate("Viewer", "off the feet"),
    }
    return [f"{dancer_title(trail.dancer)} {texts[trail.support]}" for trail in trails]
