"""Silhouettes on a small grid that follows the figure, so that its size and place do not matter."""

from collections.abc import Callable

import numpy as np

from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import blocks

ROWS, COLUMNS = 18, 14
CELL = 0.075  # of the figure's usual height
PIXELS_AT_ONCE = 8_000_000


def _windows(pixels: int, centres: Array, width: float) -> Array:
    """(..., cells, pixels): a Gaussian window about each cell's centre."""
    sigma = np.float32(max(width, 0.5))
    offsets = (np.arange(pixels, dtype=np.float32) - centres[..., None].astype(np.float32)) / sigma
    return np.asarray(np.exp(-0.5 * np.minimum(offsets**2, 60)) / (sigma * np.float32(np.sqrt(2 * np.pi))))


def cell_reader(images: Array) -> Callable[[Array], Array]:
    """A function from rows to (rows, `ROWS` × `COLUMNS`): how much of each cell the figure covers.

    The figure may be light on dark or dark on light.
    """
    height, width = images.shape[1:]
    at_once = max(PIXELS_AT_ONCE // (height * width), 1)
    sample = np.nan_to_num(images[even_sample(len(images), min(max(at_once, 20), 400))].astype(np.float32))
    background = np.float32(np.median(np.concatenate([sample[:, :, 0], sample[:, :, -1], sample[:, 0]], 1)))
    contrast = np.float32(np.abs(sample - background).max() or 1)
    covered = (np.abs(sample - background) > contrast / 2).sum(2) > width / 50
    top, bottom = np.median(covered.argmax(1)), height - np.median(covered[:, ::-1].argmax(1))
    cell = CELL * max(bottom - top, 1)
    down = _windows(height, bottom - cell * np.arange(ROWS)[::-1], cell * 0.6)

    def cells(rows: Array) -> Array:
        return np.concatenate([some_cells(rows[block]) for block in blocks(len(rows), size=at_once)])

    def some_cells(rows: Array) -> Array:
        figure = np.nan_to_num(np.abs(images[rows] - background) / contrast).astype(np.float32)
        profile = figure.sum(1) + 1e-9
        middle = profile @ np.arange(width) / profile.sum(1)
        across = _windows(
            width, middle[:, None] + cell * (np.arange(COLUMNS) - (COLUMNS - 1) / 2), cell * 0.6
        )
        return np.asarray(down @ figure @ across.transpose(0, 2, 1)).reshape(len(rows), -1)

    return cells


def mirrored(cells: Array) -> Array:
    return cells.reshape(-1, ROWS, COLUMNS)[:, :, ::-1].reshape(cells.shape)
