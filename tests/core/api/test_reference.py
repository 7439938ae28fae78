"""What `help()`, a `repr` and docs/api.md say of everything that `mocapsum_core` exports."""

import inspect
import runpy
from pathlib import Path

import griffe
import pytest

import mocapsum_core as ms
from support.studies import make_folder, marks_lane

NAMES = [name for name in ms.__all__ if callable(getattr(ms, name))]


@pytest.mark.parametrize("name", NAMES)
def test_it_has_a_docstring_and_names_its_keywords(name):
    exported = getattr(ms, name)
    assert exported.__doc__ and not exported.__doc__.startswith(f"{name}(")
    if inspect.isfunction(exported):
        kinds = [parameter.kind for parameter in inspect.signature(exported).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_results_have_short_reprs(tmp_path):
    study = ms.Study(make_folder(tmp_path / "study", ["one"]))
    opened = study.open(study.entries[0])
    take, lane = opened.recording, marks_lane(*range(0, 500, 5))
    keys, found = ms.summarize(take), ms.discover(take)
    ms.export(take, lane, tmp_path / "marks.csv")
    results = [
        *(study, study.entries[0], opened, opened.project, take, lane, lane.marks[0]),
        *(keys, found, found.model, ms.clean(take), ms.compare(take, lane, keys.to_lane())),
        *(ms.import_lanes(tmp_path / "marks.csv", take), ms.make_pack(study, "A", tmp_path / "pack")),
    ]
    assert [type(each).__name__ for each in results if len(repr(each)) > 200] == []


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[3] / "packaging" / "api_reference.py"))
    is_current = script["PAGE"].read_text(encoding="utf-8") == script["reference"]()
    assert is_current, "run: python packaging/api_reference.py"


@pytest.mark.parametrize("name", [name for name in NAMES if inspect.isfunction(getattr(ms, name))])
def test_the_docstring_describes_every_parameter_and_the_result(name):
    function = getattr(ms, name)
    sections = griffe.Docstring(inspect.getdoc(function)).parse("numpy", warnings=False)
    by_kind = {section.kind.value: section.value for section in sections}
    described = {each.name.lstrip("*") for each in by_kind.get("parameters", ())}
    # The reference says once what holds for these. Settings that are only handed on are described there.
    own = inspect.unwrap(function).__code__
    parameters = set(own.co_varnames[: own.co_argcount + own.co_kwonlyargcount]) - {"progress", "study"}
    assert parameters <= described and "returns" in by_kind
