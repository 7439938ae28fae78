import stat
from pathlib import Path

import pytest

from mocapsum_core.errors import MocapError
from mocapsum_core.util.files import is_writable, write_bytes
from support.read_only import read_only


def test_a_folder_with_the_read_only_attribute_of_windows_is_writable(tmp_path, monkeypatch):
    real_stat = Path.stat

    def without_write_bits(path, **options):
        status = real_stat(path, **options)
        return type(status)((stat.S_IFDIR | 0o555, *status[1:])) if path == tmp_path else status

    monkeypatch.setattr(Path, "stat", without_write_bits)
    assert is_writable(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_folder_is_unwritable_while_it_refuses_writes(tmp_path):
    assert is_writable(tmp_path)
    with read_only(tmp_path):
        assert not is_writable(tmp_path)
        with pytest.raises(MocapError, match="Permission denied"):
            write_bytes(tmp_path / "file", b"")
    assert is_writable(tmp_path)
    assert not is_writable(tmp_path / "missing")


def test_asking_again_leaves_the_folder_alone(tmp_path, monkeypatch):
    assert is_writable(tmp_path)
    trials = []
    monkeypatch.setattr(Path, "touch", lambda path, **options: trials.append(path))
    assert is_writable(tmp_path)
    assert not trials
