"""Asking before an output replaces files that no save dialog has asked about."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from mocapsum_app.widgets import asking

MOST_NAMES = 10


def may_replace(parent: QWidget, paths: Sequence[Path]) -> bool:
    names = [path.name for path in paths[:MOST_NAMES]]
    if len(paths) > MOST_NAMES:
        names.append(QCoreApplication.translate("Replacing", "and {0} more").format(len(paths) - MOST_NAMES))
    question = QCoreApplication.translate(
        "Replacing", "These files are already in {0}, and what they hold would be lost:\n\n{1}"
    ).format(os.path.commonpath([path.parent for path in paths]), "\n".join(names))
    title = QCoreApplication.translate("Replacing", "Replace files?")
    # Enter gives the first answer, which must be the harmless one.
    answers = [
        QCoreApplication.translate("Replacing", "Keep them"),
        QCoreApplication.translate("Replacing", "Replace them"),
    ]
    return asking.choose(parent, title, question, answers) == 1
