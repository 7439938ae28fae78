"""Units of length, as files spell them."""

import re

UNITS = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1.0, "in": 0.0254, "ft": 0.3048, "cmu": 0.0254 / 0.45}
"""Metres in each. A unit may also be written as that number."""
SMALLEST_UNIT_M = 1e-9
LARGEST_UNIT_M = 1e6

_SPELLINGS = {
    "mm": "mm|milli(m.*)?",
    "cm": "cm|cent(i.*)?",
    "dm": "dm|deci(m.*)?",
    "m": "m|met(e|er|ers|r|re|res)?",
    "in": 'in|inch(es)?|"',
    "ft": "ft|f(oo|ee)t",
    "cmu": "cmu",
}


def known_unit(text: str) -> str | None:
    """The name of the unit that `text` spells, or of that many metres."""
    spelled = text.strip(" \0.()[]").lower()
    for name, pattern in _SPELLINGS.items():
        if re.fullmatch(pattern, spelled):
            return name
    try:
        metres = float(text)
    except ValueError:
        return None
    return unit_name(metres) if SMALLEST_UNIT_M <= metres <= LARGEST_UNIT_M else None


def unit_name(metres: float) -> str:
    return next((name for name, size in UNITS.items() if abs(metres / size - 1) < 1e-4), f"{metres:.6g}")


def metres_per_unit(unit: str) -> float:
    """For a name that `known_unit` gives, such as `Recording.units`."""
    return UNITS.get(unit) or float(unit)


def spelled(unit: str) -> str:
    """For showing: `mm`, or `0.0053 m`."""
    return unit if unit in UNITS else f"{unit} m"
