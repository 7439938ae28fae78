"""Colours that the window and the exported figures share, safe for colour blindness."""

import re
from collections.abc import Iterable
from zlib import crc32

from mocapsum_core.body.model import Side
from mocapsum_core.project.pose_labels import pose_number
from mocapsum_core.project.vocabulary import Label

# Okabe and Ito's palette, then Tol's muted one.
LABEL_COLOURS = (
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#3d8fd1",
    "#44aa99", "#aa4499", "#999933", "#cc6677", "#9988dd",
)  # fmt: skip
DANCER_COLOURS = ("#3fa0e6", "#ee9a1c", "#1fb58a", "#d77fb0")
UNLABELLED_COLOUR = "#b9c2cf"
WEIGHT_COLOUR = "#e0303c"
"""Under a foot that carries weight."""


def label_colour(label: str, vocabulary: Iterable[Label] = ()) -> str:
    """The vocabulary's colour, or one that depends on the label alone and so is alike in every take."""
    for entry in vocabulary:
        if entry.code == label and re.fullmatch("#[0-9a-fA-F]{6}", entry.colour):
            return entry.colour
    if not label:
        return UNLABELLED_COLOUR
    # Discovered patterns are lettered and steps numbered: neighbours then never share a colour.
    if lettered := re.fullmatch(r"([A-Z]?)(\d{0,4})", label):
        letter, number = lettered.groups()
        position = ord(letter or "A") - ord("A") + int(number or 1) - 1
        # The palette begins with a couple's blue and orange, and figure B must not look like a dancer.
        position += 2 if letter else 0
    elif (pose := pose_number(label)) is not None:
        position = pose - 1
    else:
        position = crc32(label.encode(errors="replace"))
    return LABEL_COLOURS[position % len(LABEL_COLOURS)]


def dancer_colour(number: int) -> str:
    return DANCER_COLOURS[number % len(DANCER_COLOURS)]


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
