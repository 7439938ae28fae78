"""The labels that marks are given."""

from msgspec import Struct


class Label(Struct, frozen=True):
    code: str
    """Short, such as `IP`. This is what a mark stores."""
    name: str = ""
    colour: str = ""
    """#rrggbb"""
    key: str = ""
