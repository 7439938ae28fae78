"""Telling the numerical libraries how many threads to use, before they load."""

_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def thread_variables(threads: int) -> dict[str, str]:
    """The environment variables that hold each of them to `threads`."""
    return dict.fromkeys(_VARIABLES, str(threads))
