"""The window's answer to a file that fails a check against the body."""

import numpy as np

from mocapsum_app.dialogs.load_options import LoadOptionsDialog
from support.capture_files import trc, walker
from support.driving import answering


def test_limbs_that_stretch_can_be_opened_as_stored(empty_desk, tmp_path):
    path = tmp_path / "take.trc"
    path.write_text(trc(walker() + np.random.default_rng(0).normal(0, 0.3, walker().shape)))

    def answer(dialog):
        assert dialog.columns.isVisibleTo(dialog)
        dialog.columns.setCurrentIndex(1)

    with answering(LoadOptionsDialog, answer):
        desk = empty_desk.open(path)
    assert desk.session.project.options.columns == "as-stored"
    assert len(desk.session.recording) == 60
