import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocapsum_core import MocapError
from mocapsum_core.util.cells import decimal_mark, delimiter_of, parse_number, split_rows
from mocapsum_core.util.text import open_text, read_text

GREEK = "frame,label\n12,Βήμα δεξί\n40,Βήμα αριστερό\n77,Σταύρωμα\n"
FRENCH = "frame;label\n12;plié\n40;relevé\n77;jeté\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(GREEK, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1253")]
    + [(FRENCH, "cp1252")],
)
def test_text_is_read_in_its_own_encoding(text, encoding, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path) == text


@given(st.text(st.characters(categories="LNPS"), min_size=1, max_size=12))
def test_valid_utf8_always_wins(tmp_path, label):
    path = tmp_path / "marks.txt"
    path.write_bytes(f"0.5\t0.5\t{label}\n".encode())
    assert read_text(path) == f"0.5\t0.5\t{label}\n"


@pytest.mark.parametrize("name", ["Γόνατο", "é", "膝"])
@pytest.mark.parametrize("before", [0, 5000, 2**17 - 3, 2**17 - 2, 2**17 - 1, 2**17, 10**6])
def test_utf8_wins_wherever_a_long_file_first_leaves_ascii(name, before, tmp_path):
    text = ("Hip_x," * (before // 6 + 1))[:before] + f"{name}_x\n" + "1,2,3\n" * 500
    (path := tmp_path / "take.csv").write_bytes(text.encode())
    with open_text(path) as handle:
        assert handle.read() == text


def test_names_beneath_a_wide_header_keep_their_code_page(tmp_path):
    text = "Type," + "Marker," * 400 + "\nName," + "Γόνατο δεξί,Αστράγαλος," * 20 + "\n" + "1.5,2.5\n" * 100
    (path := tmp_path / "take.csv").write_bytes(text.encode("cp1253"))
    with open_text(path) as handle:
        assert handle.read() == text


@pytest.mark.parametrize(
    ("names", "encoding"), [("Голова Плечо Локоть Кисть", "cp1251"), ("Κεφάλι Ώμος Αγκώνας Καρπός", "cp1253")]
)
def test_rows_of_numbers_do_not_outweigh_the_names_above_them(names, encoding, tmp_path):
    header = ",".join(f"{name}_{axis}" for name in names.split() for axis in "xyz")
    text = header + "\n" + "".join(f"{row},{row * 0.37:.4f},-1.2345,17.25\n" for row in range(5000))
    (path := tmp_path / "take.csv").write_bytes(text.encode(encoding))
    with open_text(path) as handle:
        assert handle.read() == text


def test_a_control_character_after_rows_of_numbers_leaves_them_text(tmp_path):
    text = "1.5,2.5,3.5\n" * 100 + "\x1a"
    (path := tmp_path / "take.csv").write_text(text)
    assert read_text(path) == text


def test_what_is_not_text_is_refused(tmp_path):
    (tmp_path / "noise.csv").write_bytes(bytes(range(256)) * 8)
    with pytest.raises(MocapError, match="not a text file"):
        read_text(tmp_path / "noise.csv")
    with pytest.raises(MocapError, match="Cannot read"):
        read_text(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("cell", "decimal", "number"),
    [
        ("1,5", None, 1.5),
        ("1.234,5", None, 1234.5),
        ("1,234.5", None, 1234.5),
        ("1,234,567", None, 1234567),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("−2e3", None, -2000),
        ("1,5", ".", None),
        ("1e999", None, None),
        ("nan", None, None),
        ("1_000", None, None),
    ],
)
def test_numbers(cell, decimal, number):
    assert parse_number(cell, decimal) == number


def test_a_sure_cell_settles_the_decimal_mark():
    assert decimal_mark(["1,234", "2,345", "0.5"]) == "."
    assert decimal_mark(["1.234", "2.345", "0,5"]) == ","


def test_a_decimal_comma_is_no_delimiter():
    assert delimiter_of(["Title, 2024", "a;b", "1,5;2,5", "3,5;4,5"]) == ";"
    assert split_rows('a,b\n\n"x;y, z", 2') == [["a", "b"], [], ["x;y, z", "2"]]
