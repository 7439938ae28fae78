"""Times each feature of the Python API on one take, in a process of its own so that nothing is cached."""

import json
import sys
import time
from pathlib import Path

import mocapsum_core as ms
from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.project.store import ProjectFile

TIMES = {}
EXPORTS = {
    "CSV": ("out.csv", "csv"),
    "xlsx": ("out.xlsx", "xlsx"),
    "JSON": ("out.json", "json"),
    "ELAN": ("out.eaf", "elan"),
    "Audacity": ("out.txt", "audacity"),
    "a label a frame": ("frames.csv", "frames"),
    "key poses as C3D": ("poses.c3d", "key-poses"),
    "key poses as TRC": ("poses.trc", "key-poses"),
    "key poses as NPZ": ("poses.npz", "key-poses"),
    "storyboard as PDF": ("board.pdf", "storyboard"),
    "report": ("report.html", "report"),
}


def timed(name, function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    TIMES[name] = time.perf_counter() - start
    return result


def methods(path):
    import hmmlearn.hmm  # noqa: F401 (imports are not what is timed here)
    import sklearn.decomposition
    import sklearn.manifold  # noqa: F401
    import torch  # noqa: F401

    take = timed("open", ms.load, path)
    timed("clean", clean, take)
    lanes = {
        method: timed(f"summarize, {method}", ms.summarize, take, method).to_lane()
        for method in ("auto", "hsmrs", "smrs", "kennard-stone", "k-optics", "uniform")
    }
    found = timed("discover, auto", ms.discover, take)
    timed("discover, steps", ms.discover, take, level="steps")
    timed("discover, isomap", ms.discover, take, "isomap")
    timed("classify", ms.classify, take, found.model)
    timed("propagate", ms.propagate, take, [ms.Mark(1000)])
    timed("compare", ms.compare, take, lanes["auto"], lanes["hsmrs"])


def exports(path):
    """With two marks a second."""
    take = ms.load(path)
    clean(take)
    lane = ms.Lane(name="Marks", marks=[ms.Mark(row, label="IP") for row in range(0, len(take), 60)])
    timed("save", ProjectFile(Path(f"{len(take)}.mocapsum")).save, ms.Project(lanes=[lane]))
    for name, (file, kind) in EXPORTS.items():
        timed(f"export {name}", ms.export, take, lane, file, format=kind, warn=lambda text: None)
    some = ms.Lane(name="Some", marks=lane.marks[:200])
    timed("export C3D with events", ms.export, take, some, "events.c3d", format="events")
    timed("open that C3D", ms.load, "events.c3d")
    clips = [ms.Segment(row, row + 1000) for row in range(0, len(take) - 999, 1000)]
    timed(
        "export clips",
        ms.export,
        take,
        ms.Lane(name="Clips", kind="segments", segments=clips),
        "clip.npz",
        format="clips",
    )


if __name__ == "__main__":
    {"methods": methods, "exports": exports}[sys.argv[1]](sys.argv[2])
    print(json.dumps(TIMES))
