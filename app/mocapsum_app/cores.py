"""How many cores the numerical libraries may use."""

import os
import sys


def spare_a_core() -> None:
    """Numerical threads wait for one another by spinning, so sharing a core with anything slows them all."""
    threads = max((os.cpu_count() or 1) - 1, 1)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)
