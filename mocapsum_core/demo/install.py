"""Putting the demo on disk, where it opens like any other take."""

from pathlib import Path

from mocapsum_core.demo.dance import VOCABULARY, make_demo
from mocapsum_core.project.linking import link_to
from mocapsum_core.project.model import Project
from mocapsum_core.project.places import project_path
from mocapsum_core.project.store import ProjectFile
from mocapsum_core.util.archives import write_arrays
from mocapsum_core.util.files import atomic_path, make_folder
from mocapsum_core.util.folders import data_folder


def install_demo(folder: Path | None = None) -> Path:
    """Write `dance.npz` and its project, by default in the user's data folder, and return the take's path.

    A take or project that is already there is kept, since it may hold someone's marks.
    """
    path = Path(folder or data_folder() / "demo").absolute() / "dance.npz"
    make_folder(path.parent)
    file = ProjectFile(project_path(path))
    if path.exists() and file.path.exists():
        return path
    demo = make_demo()
    take = demo.recording
    if not path.exists():
        details = {"rate": take.rate, "names": take.point_names, "up_axis": take.up_axis}
        with atomic_path(path) as scratch:
            write_arrays(scratch, {"positions": take.positions, **details})
    if not file.path.exists():
        link = link_to(take, [path])
        file.save(Project(take=link, vocabulary=VOCABULARY, lanes=[demo.key_poses, demo.steps, demo.figures]))
    return path
