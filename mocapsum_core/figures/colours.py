"""Shades of #rrggbb colours, alike in exported pictures and in the window."""

from mocapsum_core.body.model import Side


def mixed(colour: str, other: str, share: float) -> str:
    """`colour` moved by `share` towards `other`; both #rrggbb."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


def is_light(colour: str) -> bool:
    return sum(bytes.fromhex(colour[1:])) > 384


def side_colour(colour: str, side: Side) -> str:
    """The left side is lighter and the right darker, which survives colour blindness and grey print."""
    if side == "centre":
        return colour
    return mixed(colour, "#ffffff", 0.5) if side == "left" else mixed(colour, "#000000", 0.28)
