"""The units of measures, and values as people read them."""

import math

DEGREES = "°"
_DECIMALS = {DEGREES: 0, "°/s": 0, "m": 2, "m/s": 2, "s": 2, "px": 0, "px/s": 0}


def value_text(value: float, unit: str) -> str:
    """Such as "25°" or "0.31 m", and a dash where there is no value."""
    if not math.isfinite(value):
        return "–"
    number = f"{value:z.{_DECIMALS[unit]}f}" if unit in _DECIMALS else f"{value:z.4g}"
    return f"{number}{unit}" if unit.startswith(DEGREES) else f"{number} {unit}".rstrip()
