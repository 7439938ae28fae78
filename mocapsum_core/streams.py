"""The standard streams, which a windowed program on Windows lacks."""

import os
import sys


def provide_standard_streams() -> None:
    """Send a missing standard output or error to the null device, since libraries count on both."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115, PTH123 (stays open)
