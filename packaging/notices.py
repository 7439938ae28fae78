"""The licences that must travel with the desktop bundle. NOTICES.txt says why."""

import re
import shutil
from importlib.metadata import distributions
from pathlib import Path

import av

PACKAGING = Path(__file__).resolve().parent
TEXTS = (
    PACKAGING.parent / "LICENSE",
    *(PACKAGING / f"{name}.txt" for name in ("NOTICES", "GPL-3.0", "LGPL-3.0")),
)
LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|.*(LICEN[CS]E|COPYING|NOTICE))", re.IGNORECASE)
ADDED_LIBRARY = re.compile(r"\.(libs|dylibs)/")
"""Where the tools that repair a wheel put the other people's libraries that it needs."""


def write_notices(folder: Path) -> None:
    """Every installed package is listed, since one too many does no harm."""
    licences = folder / "licences"
    licences.mkdir(parents=True, exist_ok=True)
    for text in TEXTS:
        shutil.copy(text, folder)
    lines = []
    for package in distributions():
        lines.append(f"{package.name} {package.version}")
        for file in package.files or ():
            if LICENCE_FILE.search(file.as_posix()) and file.suffix != ".pyc":
                (licences / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), licences / file)
            elif ADDED_LIBRARY.search(file.as_posix()):
                lines.append(f"{package.name} {package.version} holds {file.name}")
    ffmpeg = (
        f"FFmpeg {av.ffmpeg_version_info}, built with {av._core.library_meta['libavcodec']['configuration']}"
    )
    (licences / "LIBRARIES.txt").write_text("\n".join([*sorted(lines), ffmpeg, ""]), encoding="utf-8")
