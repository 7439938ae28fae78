"""ELAN and Audacity, whose times are those of the attached media."""

import pympi
import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.exporting import export
from mocapsum_core.exchange.importing import import_lanes
from mocapsum_core.project.model import Project
from mocapsum_core.project.settings import MediaLink
from support.annotated import couple, detailed_lanes, marks_at, places


@pytest.fixture
def project(tmp_path):
    film, song = (str(tmp_path / name) for name in ("my film.mp4", "song.wav"))
    return Project(media=(MediaLink(film, 2.0), MediaLink(song, 10.0)))


def test_elan_lines_up_with_every_attached_file(tmp_path, project):
    export(couple(), marks_at(120), tmp_path / "a.eaf", project=project)
    eaf = pympi.Eaf(tmp_path / "a.eaf")
    assert eaf.get_annotation_data_for_tier("Mine") == [(3000, 3008, "P120")]
    linked = [(each["RELATIVE_MEDIA_URL"], each.get("TIME_ORIGIN")) for each in eaf.media_descriptors]
    assert linked == [("./my film.mp4", None), ("./song.wav", "8000")]
    export(couple(), marks_at(120), tmp_path / "a.eaf", project=project, media="none")
    assert pympi.Eaf(tmp_path / "a.eaf").get_annotation_data_for_tier("Mine")[0][0] == 1000
    assert [path.name for path in tmp_path.iterdir()] == ["a.eaf"]


def test_media_have_only_the_types_that_elan_knows(tmp_path):
    expected = {
        "a.WAV": "audio/x-wav", "a.mp3": "audio/*", "a.m4a": "audio/*", "a.flac": "audio/*",
        "a.mp4": "video/mp4", "a.mov": "video/quicktime", "a.mpg": "video/mpeg", "a.avi": "video/*",
        "a.webm": "video/*",
    }  # fmt: skip
    project = Project(media=tuple(MediaLink(str(tmp_path / name)) for name in expected))
    export(couple(), marks_at(120), tmp_path / "a.eaf", project=project)
    written = pympi.Eaf(tmp_path / "a.eaf").media_descriptors
    assert [each["MIME_TYPE"] for each in written] == list(expected.values())


def test_no_tier_overlaps_and_notes_hang_on_their_marks(tmp_path):
    export(couple(), detailed_lanes(), tmp_path / "a.eaf")
    eaf = pympi.Eaf(tmp_path / "a.eaf")
    assert [len(eaf.get_annotation_data_for_tier(name)) for name in ("Mine", "Mine (2)")] == [3, 1]
    assert eaf.get_ref_annotation_data_for_tier("Mine - note") == [
        (0, 8, "weight on the left,\nheel down", "IP1")
    ]


def test_marks_before_the_media_are_reported_and_kept(tmp_path):
    late = Project(media=(MediaLink(str(tmp_path / "film.mp4"), -1.0),))
    with pytest.warns(UserWarning, match="1 annotations start before film.mp4"):
        export(couple(), marks_at(5, 240), tmp_path / "a.eaf", project=late)
    assert places(import_lanes(tmp_path / "a.eaf", couple()).lanes) == places([marks_at(5, 240)])


def test_a_rate_beyond_milliseconds_is_refused(tmp_path):
    with pytest.raises(MocapError, match="milliseconds"):
        export(couple(rate=2500), marks_at(1), tmp_path / "a.eaf")


def test_a_file_made_in_elan(tmp_path, project):
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///C:/dances/my%20film.mp4", mimetype="video/mp4", time_origin=500)
    eaf.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    eaf.add_tier("Figures", ann="Ann", part="leader")
    eaf.add_tier("English", "gloss", parent="Figures")
    eaf.add_annotation("Figures", 2500, 3500, "στροφή")
    eaf.add_ref_annotation("English", "Figures", 2600, "turn")
    eaf.to_file(tmp_path / "a.eaf")
    imported = import_lanes(tmp_path / "a.eaf", couple(), project)
    assert [(lane.name, lane.author, places([lane])) for lane in imported.lanes] == [
        ("Figures", "Ann", [(120, 240, "στροφή")]),
        ("English", "", [(120, 240, "turn")]),
    ]
    assert (imported.lanes[0].segments[0].dancer, imported.warnings) == ("Leader", [])
    assert "not attached" in import_lanes(tmp_path / "a.eaf", couple()).warnings[0]


def test_work_added_in_elan_comes_back_on_the_same_clock(tmp_path, project):
    export(couple(), marks_at(120), tmp_path / "a.eaf", project=project)
    eaf = pympi.Eaf(tmp_path / "a.eaf")
    eaf.add_annotation("Mine", 4000, 4200, "new")
    eaf.add_tier("Added", "default-lt")
    eaf.add_annotation("Added", 2000, 3000, "A")
    eaf.to_file(tmp_path / "b.eaf")
    lanes = import_lanes(tmp_path / "b.eaf", couple()).lanes
    assert places(lanes) == [(0, 120, "A"), (120, None, "P120"), (240, None, "new")]


def test_xml_entities_are_refused(tmp_path):
    (tmp_path / "a.eaf").write_text('<!DOCTYPE x [<!ENTITY a "aaaa">]><ANNOTATION_DOCUMENT AUTHOR="&a;"/>')
    with pytest.raises(MocapError, match="entities"):
        import_lanes(tmp_path / "a.eaf", couple())


def test_audacity_uses_the_sound_rather_than_the_film(tmp_path, project):
    export(couple(), detailed_lanes()[2], tmp_path / "a.txt", project=project)
    assert (tmp_path / "a.txt").read_text().splitlines()[-1] == "12.500000\t15.000000\tA"


def test_audacity_with_frequencies_and_decimal_commas(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"0,5\t0,5\tclap\r\n\\\t100,0\t900,0\r\n1,0\t2,0\t\r\n")
    assert places(import_lanes(tmp_path / "a.txt", couple()).lanes) == [(60, None, "clap"), (120, 240, "")]


def test_a_faulty_line_of_a_label_track_is_quoted(tmp_path):
    (tmp_path / "a.txt").write_text("soon\t0.5\tclap\n1.0\t2.0\tturn\n")
    with pytest.raises(MocapError, match="has the line 'soon"):
        import_lanes(tmp_path / "a.txt", couple())


def test_public_samples_lose_nothing(shared_data):
    folder = shared_data / "formats" / "annotation"
    for path in folder.glob("*.txt"):
        labels = [line for line in path.read_text().splitlines() if not line.startswith("\\")]
        assert len(places(import_lanes(path, couple()).lanes)) == len(labels)
    sample = folder / "elan_sample_3.0.eaf"
    assert len(places(import_lanes(sample, couple()).lanes)) == sample.read_bytes().count(b"<ANNOTATION>")
