"""How many cores the numerical libraries may use."""

import os
import sys

from mocapsum_core.util.process import thread_variables


def spare_a_core() -> None:
    """Numerical threads wait for one another by spinning, so sharing a core with anything slows them all."""
    threads = max((os.cpu_count() or 1) - 1, 1)
    for name, value in thread_variables(threads).items():
        os.environ.setdefault(name, value)
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)
