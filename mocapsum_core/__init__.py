"""Key frames and motion patterns in 3D motion capture.

    import mocapsum_core as ms

    keys = ms.summarize("dance.c3d", count=32)
    ms.export("dance.c3d", keys, "keys.csv")

Wherever a take is needed, give a path, an `OpenTake` from `open_take`, or a `Recording` from `load` or
`from_array`. Takes, lanes and results have `to_dataframe()`. What you can put right raises `MocapError`.
"""

from types import FunctionType

import lazy_loader

# The names are listed in `__init__.pyi`, and each loads on first use.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    exported = _load(name)
    if isinstance(exported, FunctionType):
        from mocapsum_core.api.calling import public

        exported = globals()[name] = public(exported)
    return exported
