"""Work for worker processes that goes wrong. They import it from here."""

import os
import time


def die_on_two(entry):
    if entry.name.startswith("two"):
        os._exit(1)
    if entry.name.startswith("three"):
        raise ValueError("a bug")
    return os.getpid()


def thread_counts(entry):
    import sklearn.cluster  # noqa: F401 (brings a thread pool that starts after the limit was set)
    from threadpoolctl import threadpool_info

    return {pool["num_threads"] for pool in threadpool_info()}


def hang(entry):
    entry.files[0].with_suffix(".pid").write_text(str(os.getpid()))
    time.sleep(600)
