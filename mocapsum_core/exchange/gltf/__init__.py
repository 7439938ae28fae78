"""A take as a glTF 2.0 animation: skinned mannequins where it has rotations, and else moving points."""
