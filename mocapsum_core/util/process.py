"""Setting up a process: its standard streams, and the threads of its numerical libraries."""

import os
import sys

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def provide_standard_streams() -> None:
    """Send a missing standard output or error to the null device, since libraries count on both."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115, PTH123 (stays open)


def thread_variables(threads: int) -> dict[str, str]:
    """The environment variables that hold each numerical library to `threads`, if set before it loads."""
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))
