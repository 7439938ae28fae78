import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mocapsum_core.errors import Cancelled
from mocapsum_core.util import cache


def test_memory_drops_what_was_used_longest_ago():
    memory = cache.Memory(10, len)
    for key in "abac":
        memory.get(key, lambda key=key: key * 4)
    assert memory.get("a", lambda: "new") == "aaaa" and memory.get("b", lambda: "new") == "new"


def test_threads_share_one_computation_and_a_cancelled_one_is_taken_over():
    memory, started, waiting, calls = cache.Memory(100, len), threading.Event(), threading.Event(), []

    def cancelled():
        started.set()
        waiting.wait(10)
        raise Cancelled

    def compute():
        calls.append(1)
        return "result"

    with ThreadPoolExecutor(3) as pool:
        first = pool.submit(memory.get, "key", cancelled)
        started.wait(10)
        others = [pool.submit(memory.get, "key", compute, lambda *_: waiting.set()) for _ in range(2)]
        assert [other.result() for other in others] == ["result"] * 2 and calls == [1]
        with pytest.raises(Cancelled):
            first.result()


def value(key, number):
    return int(cache.stored(key, lambda: {"values": np.full(1000, number)})["values"][0])


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-900]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\x01\0\0\0", b"\x07\0\0\0")),
    ],
)
def test_a_deleted_or_broken_file_is_made_again(home, harm):
    assert (value("key", 1), value("key", 2)) == (1, 1)
    harm(next(home.rglob("key.npz")))
    assert (value("key", 3), value("key", 4)) == (3, 3)


def test_the_disk_cache_is_bounded(home, monkeypatch):
    monkeypatch.setattr(cache, "DISK_BYTES", 20_000)
    for age, key in enumerate("abcd"):
        value(key, 1)
        os.utime(next(home.rglob(f"{key}.npz")), (age, age))
    assert sorted(path.stem for path in home.rglob("*.npz")) == ["c", "d"]


def test_a_cache_that_cannot_be_written_is_only_slower(home):
    (home / "cache").write_text("a file where the folder should be")
    assert (value("key", 1), value("key", 2)) == (1, 2)


def test_keys_change_with_the_version(monkeypatch):
    before = cache.content_key("take", 1)
    monkeypatch.setattr(cache, "__version__", "99")
    assert len({before, cache.content_key("take", 1), cache.content_key("take", 2)}) == 3


def test_making_room_lets_go_of_the_oldest_results_that_are_in_the_way():
    memory = cache.Memory(10, len)
    for key in "ab":
        memory.get(key, lambda: "kept")
    memory.make_room(5)
    assert memory.get("b", lambda: "anew") == "kept"
    assert memory.get("a", lambda: "anew") == "anew"
    memory.make_room(7)
    assert memory.get("a", lambda: "last") == "last"
