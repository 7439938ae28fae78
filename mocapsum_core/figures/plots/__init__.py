"""Charts for a paper, drawn with matplotlib and without a window. Pages of poses are `Sheet`s instead."""
