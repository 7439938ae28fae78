import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.project.vocabulary import (
    Label,
    built_in_vocabularies,
    check_vocabulary,
    read_vocabulary,
    write_vocabulary,
)


def test_the_three_dances_of_the_paper_are_built_in():
    dances = built_in_vocabularies()
    assert {name: " ".join(label.code for label in labels) for name, labels in dances.items()} == {
        "Makedonikos": "IP CLB CL LLF RLB",
        "Sirtos (2-beat)": "IP1 LLB CL1 CL2 CL3 IP2 RLB",
        "Sirtos (3-beat)": "IP1 CL IP2 LLU IP3 RLU",
    }
    for labels in dances.values():
        check_vocabulary(labels)
        assert "123456789".startswith("".join(label.key for label in labels))
        assert len({label.colour for label in labels}) == len(labels)


def test_a_vocabulary_is_shared_as_a_file(tmp_path):
    labels = (Label("ΑΣ", "Αρχική στάση", "#112233", "1"), Label("X"))
    write_vocabulary(tmp_path / "χοροί.json", labels)
    assert read_vocabulary(tmp_path / "χοροί.json") == labels


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("frame,label", "not a vocabulary"),
        ('{"labels": [{"code": "A"}, {"code": "A"}]}', "the code 'A'"),
        ('{"labels": [{"code": "A", "key": "1"}, {"code": "B", "key": "1"}]}', "the key '1'"),
        ('{"labels": [{"code": "A", "colour": "red"}]}', "#rrggbb"),
        ('{"labels": [{"code": " "}]}', "needs a code"),
    ],
)
def test_a_faulty_vocabulary_names_its_fault(tmp_path, content, cause):
    (tmp_path / "v.json").write_text(content)
    with pytest.raises(MocapError, match=cause):
        read_vocabulary(tmp_path / "v.json")
