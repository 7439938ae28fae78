"""Key frames and motion patterns in 3D motion capture. Names load on first use; see `__init__.pyi`."""

from types import FunctionType

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    exported = _load(name)
    if isinstance(exported, FunctionType):
        from mocapsum_core.api.calling import public

        exported = globals()[name] = public(exported)
    return exported
