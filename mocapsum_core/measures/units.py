"""The units of measures, and values as people read them."""

import math

import numpy as np

from mocapsum_core.body.units import UNITS, metres_per_unit
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

DEGREES = "°"
SIGNIFICANT_DIGITS = 6
_DECIMALS = {DEGREES: 0, "°/s": 0, "m": 2, "m/s": 2, "s": 2, "px": 0, "px/s": 0}


def value_text(value: float, unit: str) -> str:
    """Such as "25°" or "0.31 m", and a dash where there is no value."""
    if not math.isfinite(value):
        return "–"
    number = f"{value:z.{_DECIMALS[unit]}f}" if unit in _DECIMALS else f"{value:z.4g}"
    return f"{number}{unit}" if unit.startswith(DEGREES) else f"{number} {unit}".rstrip()


def rounded(values: Array) -> Array:
    """To the digits that a take's 32-bit numbers hold, so that a table shows no more."""
    values = np.asarray(values, float)
    sizes = np.log10(np.abs(values), out=np.zeros_like(values), where=np.abs(values) > 0)
    scales = 10.0 ** np.clip(SIGNIFICANT_DIGITS - 1 - np.floor(sizes), 0, 22)
    return np.asarray(np.round(values * scales) / scales + 0.0)


def length_unit(take: Recording) -> tuple[str, float]:
    """Its name, and the take's metres in one. The size of a pixel is only a guess, so pixels stay pixels."""
    if take.is_flat and take.units not in UNITS:
        return "px", metres_per_unit(take.units)
    return "m", 1.0
