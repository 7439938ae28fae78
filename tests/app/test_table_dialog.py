"""The dialog in which a table's columns are given their roles."""

import numpy as np
from PySide6.QtWidgets import QDialogButtonBox

from mocapsum_app.dialogs.load_options import LoadOptionsDialog
from support.capture_files import NAMES, walker
from support.driving import answering


def write_table(path, headings, seed=0):
    rows = [
        f"{frame / 25},{name},{x},{y},{z}"
        for frame, pose in enumerate(walker(40, seed))
        for name, (x, y, z) in zip(NAMES, pose, strict=True)
    ]
    path.write_text("\n".join([*headings, *rows]) + "\n", encoding="utf-8")
    return path


def give(dialog, column, role):
    dialog.editor.table.selectColumn(column)
    box = dialog.editor.role
    box.setCurrentIndex(box.findData(role))
    box.activated.emit(box.currentIndex())


def test_a_table_that_is_not_understood_is_asked_about_once(empty_desk, tmp_path):
    seen = []

    def answer(dialog):
        for column, role in enumerate(["time", "point", "x", "y", "z"]):
            if role == "y":
                seen.append((dialog.figure.take, dialog.buttons.button(QDialogButtonBox.Ok).isEnabled()))
            give(dialog, column, role)
        seen.append(dialog.figure.take.point_names)
        dialog.figure.grab()

    with answering(LoadOptionsDialog, answer):
        desk = empty_desk.open(write_table(tmp_path / "first.csv", []))
    assert seen == [(None, False), tuple(NAMES)]
    assert desk.session.project.options.columns == "time,point,x,y,z"
    take = desk.open(write_table(tmp_path / "second.csv", [], seed=1)).session.recording
    np.testing.assert_allclose(take.positions, walker(40, 1), atol=1e-6)


def test_a_table_that_opened_wrongly_is_corrected(empty_desk, tmp_path):
    desk = empty_desk.open(write_table(tmp_path / "take.csv", ["time,joint,x,z,y"]))

    def swap(dialog):
        assert dialog.editor.roles == ["time", "point", "x", "z", "y"]
        give(dialog, 3, "y")
        give(dialog, 4, "z")

    with answering(LoadOptionsDialog, swap):
        desk.do("take_options")
    desk.settle()
    np.testing.assert_allclose(desk.session.recording.positions, walker(40), atol=1e-6)
