"""What holds for every public function. A new one fails here until it has a call in `CALLS`."""

import inspect
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mocapsum_core as ms
from support.studies import add_lanes, make_folder, marks_lane, segments_lane, work_in_this_process

FUNCTIONS = [name for name in ms.__all__ if inspect.isfunction(getattr(ms, name))]
REFERENCE = Path(__file__).parents[3] / "docs" / "api.md"
ONE, TWO, STUDY = "study/one.npz", "study/two.npz", "study"


def saved(model, path):
    model.save(path)
    return path


def packed():
    ms.make_pack(STUDY, "Cleo", "returned")
    return "returned"


CALLS = {
    "agreement": lambda: (STUDY,),
    "align": lambda: (ONE, TWO),
    "beats": lambda: (ONE,),
    "build_consensus": lambda: (STUDY, "one*"),
    "classify": lambda: (TWO, saved(ms.discover(ONE).model, "model.npz")),
    "clean": lambda: (ONE,),
    "collect": lambda: (STUDY, packed()),
    "compare": lambda: (ONE, "Anna", ms.summarize(ONE)),
    "compare_methods": lambda: (ONE, "Anna"),
    "discover": lambda: ([ONE, TWO],),
    "export": lambda: (ONE, ["Anna", ms.footfalls(ONE)], "out.csv"),
    "export_all": lambda: (STUDY, "out"),
    "fit_encoder": lambda: ([ONE, TWO],),
    "fit_model": lambda: (STUDY, "model.npz"),
    "footfalls": lambda: (ONE,),
    "from_array": lambda: (ms.load(ONE).positions, 50),
    "import_lanes": lambda: (ms.export(ONE, "Anna", "out.csv")[0], ONE),
    "learn": lambda: ([ONE, TWO],),
    "learn_marking": lambda: (STUDY,),
    "list_measures": lambda: (ONE,),
    "load": lambda: (ONE,),
    "load_encoder": lambda: (saved(ms.fit_encoder(ONE), "encoder.npz"),),
    "load_model": lambda: (saved(ms.discover(ONE).model, "model.npz"),),
    "make_pack": lambda: (STUDY, "Cleo", "pack"),
    "measure": lambda: (ONE, "Anna"),
    "open_take": lambda: (ONE,),
    "plot": lambda: (ONE, "correlation"),
    "propagate": lambda: (ONE, "Anna"),
    "propose_marks": lambda: (STUDY, ms.open_take(ONE)),
    "run_batch": lambda: (STUDY, "out", [ONE]),
    "save_tables": lambda: (ms.compare(ONE, "Anna", "Ben"), "out.csv"),
    "search_study": lambda: (STUDY, ONE, 100),
    "study_table": lambda: (STUDY,),
    "summarize": lambda: (ONE,),
    "summarize_figures": lambda: (ONE, "Figures"),
}
"""The arguments of a call that names its takes, lanes, models and studies in the loosest way."""
QUICK = {
    "compare_methods": {"methods": "uniform"},
    "study_table": {"methods": "uniform"},
    "fit_model": {"encoder": False},
}
WRITERS = {"export", "save_tables"}
"""They return the paths that they wrote."""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, brief_learning):
    monkeypatch.chdir(tmp_path)
    work_in_this_process(monkeypatch)
    make_folder(tmp_path / STUDY)
    for path in (ONE, TWO):
        add_lanes(
            path,
            marks_lane(*range(40, 460, 30), name="Anna", author="Anna"),
            marks_lane(*range(42, 460, 30), name="Ben", author="Ben"),
            segments_lane((20, 200, "A"), (200, 380, "A"), name="Figures", role="computed"),
        )


@pytest.mark.parametrize("name", FUNCTIONS)
def test_it_takes_paths_and_names_and_its_result_shows_itself(name):
    result = getattr(ms, name)(*CALLS[name](), **QUICK.get(name, {}))
    if name in WRITERS:
        assert result and all(path.is_file() for path in result)
        return
    if name == "plot":  # a figure of matplotlib's, which is no table
        assert Image.open(io.BytesIO(result._repr_png_())).width < 1000
        return
    assert len(result.to_dataframe().columns)
    if picture := result._repr_png_():
        assert Image.open(io.BytesIO(picture)).width < 1000 and len(picture) < 400_000
    else:
        assert "<table" in result._repr_html_()
    assert f"\n### {type(result).__name__}\n" in REFERENCE.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_it_refuses_a_wrong_kind_for_every_parameter(name):
    function = getattr(ms, name)
    signature = inspect.signature(function)
    arguments = CALLS[name]()
    for parameter in signature.parameters.values():
        for wrong in (object(), [object()], np.zeros((20, 7, 5)), {"a": object()}):
            call = signature.bind(*arguments)
            is_many = parameter.kind is parameter.VAR_POSITIONAL
            call.arguments[parameter.name] = (wrong,) if is_many else wrong
            with pytest.raises(ms.MocapError, match=r"^[A-Z].*\.$"):
                function(*call.args, **call.kwargs)


def test_each_can_be_sent_to_another_process():
    functions = [getattr(ms, name) for name in FUNCTIONS]
    assert pickle.loads(pickle.dumps(functions)) == functions
