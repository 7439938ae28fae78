"""Loading torch's native library while other threads go on."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def load_torch_library() -> None:
    """Call it before importing torch, whose import would stop every other thread for a sixth of a second.

    Python keeps its interpreter lock while it loads a library, but not while it calls a C function that
    does. If this finds nothing to load, the import does it as usual.
    """
    if sys.platform == "linux" and (torch := find_spec("torch")) and torch.origin:
        library = Path(torch.origin).parent / "lib" / "libtorch_cpu.so"
        ctypes.CDLL(None).dlopen(bytes(library), os.RTLD_NOW)
