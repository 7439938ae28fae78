"""A folder of pictures, one a frame, such as silhouettes."""

import math
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.errors import MissingOption, MocapError
from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.capture import MAX_VALUES, Capture, check_size
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, paced

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".pbm", ".ppm", ".gif", ".webp")
MAX_SIDE = 256
"""Larger pictures are shrunk by a whole factor until they fit."""
_MAX_PIXELS = 40_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "PPM", "GIF", "WEBP")


def pictures_in(folder: Path) -> list[Path]:
    """In the order of their numbers, so that 2.png comes before 10.png."""
    found = [
        path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "."
    ]
    return sorted(found, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.stem.lower()), path))


def read(path: Path, options: LoadOptions, progress: Progress) -> Capture:
    files = pictures_in(path)
    if not files:
        raise MocapError(
            f"{path} is a folder with no pictures in it; `mocapsum batch` takes a folder of takes."
        )
    if options.rate is None:
        raise MissingOption(f"The pictures in {path.name} state no frame rate", "rate", advice="give --rate")
    check_size(path, len(files))
    size, first = _picture(files[0])
    if len(files) * first.size > (limit := MAX_VALUES // first.itemsize):
        raise MocapError(f"{path.name} holds more pixels than the limit of {limit:,}.")
    images = np.empty((len(files), *first.shape), first.dtype)
    for index, file in enumerate(paced(files, progress, f"Reading {path.name}")):
        this_size, picture = _picture(file)
        if this_size != size:
            raise MocapError(f"{file.name} is not {size[0]} × {size[1]} pixels, as {files[0].name} is.")
        images[index] = picture
    return Capture(None, images=images)


def _picture(path: Path) -> tuple[tuple[int, int], Array]:
    """The size as stored, and the shrunk picture in grey."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > _MAX_PIXELS:
                raise MocapError(f"{path.name} has more pixels than the limit of {_MAX_PIXELS:,}.")
            factor = math.ceil(max(image.size) / MAX_SIDE)
            return image.size, np.asarray(_grey(image).reduce(factor))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise MocapError(f"{path.name} cannot be read as a picture.") from error


def _grey(image: "Picture") -> "Picture":
    """Deep pictures stay floats on the scale of 8 bits, since a mask may use only their lowest values."""
    from PIL import Image

    if image.mode == "F":
        return image
    if image.mode.startswith("I"):
        return Image.fromarray(np.asarray(image, np.float32) / 256)
    if image.has_transparency_data:  # mid-grey shows a black figure and a white one alike
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image.convert("RGBA"))
    return image.convert("L")
