"""Use every library and every kind of output once in a built program, to prove that it is whole."""

import os
import shlex
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

COMMANDS = (
    "demo --write takes",
    "export takes/dance.npz --format events -o χορός.c3d",
    "info χορός.c3d",
    # Analyses.
    "beats χορός.c3d --sound clicks.wav -o beats.csv",
    "summarize χορός.c3d -o keys.csv",
    "summarize χορός.c3d --method hsmrs -o hsmrs.xlsx",
    "summarize χορός.c3d --method k-optics --features pca -o optics.eaf",
    "summarize takes/dance.npz --within 0.05 --stop 1200 -o animation.glb",
    "discover χορός.c3d --method isomap --save-model model.npz -o patterns.csv",
    "classify χορός.c3d --model model.npz -o classified.csv",
    "propagate χορός.c3d --marks typed.csv -o found.csv",
    "compare χορός.c3d --reference keys.csv --candidate hsmrs.xlsx",
    "align takes/dance.npz --dancer Follower --to-dancer Leader --frames 600 1500 --differences",
    "measure takes/dance.npz --lane 'Synthetic key poses' -o measures.xlsx",
    "measure takes/dance.npz --lane 'Synthetic figures' -m left_knee_angle -o measures.tex",
    # Pictures and clips.
    "plot measures takes/dance.npz -m pelvis_height -o measures.svg",
    "plot repetitions takes/dance.npz --lane 'Synthetic figures' -m pelvis_height -o repetitions.pdf",
    "export takes/dance.npz --lane 'Synthetic figures' --format handout -o handout.pdf",
    "export χορός.c3d --marks keys.csv -o storyboard.pdf",
    "export χορός.c3d --marks keys.csv -o report.html",
    "export χορός.c3d --marks keys.csv --frames 600 1200 --size 240 -o clip.mp4",
    "export χορός.c3d --marks keys.csv --frames 600 720 --size 240 -o clip.gif",
    # A video as the take.
    "summarize clip.mp4 -o video.pdf",
    # A folder: one take with marks teaches one without.
    "export takes/dance.npz --lane 'Synthetic key poses' --frames 0 1800 --format events -o class/marked.c3d",
    "export takes/dance.npz --lane 'Synthetic figures' --frames 600 900 --format clips -o class/new.npz",
    "study learn class",
    "batch takes --out-dir results --jobs 2",
)
WINDOW_SECONDS = 120


def write_clicks(path: Path) -> None:
    """Twenty seconds of two clicks a second."""
    click = b"\xff\x7f" * 20
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(click.ljust(8000, b"\0") * 40)


def try_commands(program: Path, folder: Path, environment: dict[str, str]) -> None:
    (folder / "typed.csv").write_text("frame;label\n260;Αριστερό πόδι ψηλά\n", encoding="cp1253")
    write_clicks(folder / "clicks.wav")
    (folder / "class").mkdir()
    (folder / "class" / "marked.marks.csv").write_text("frame,label\n260,lift\n500,lift\n", encoding="utf-8")
    for line in COMMANDS:
        print(f"Trying: mocapsum {ascii(line)[1:-1]}", flush=True)
        subprocess.run([program, *shlex.split(line)], cwd=folder, env=environment, check=True)


def try_window(program: Path, folder: Path, environment: dict[str, str]) -> None:
    """Open the demo on a virtual X display, and then the manual by its key."""
    from pyvirtualdisplay.display import Display

    print("Trying: the window and its manual", flush=True)
    with Display(size=(1366, 768), manage_global_env=False) as display:
        on_display = {**environment, "DISPLAY": display.new_display_var, "QT_QPA_PLATFORM": "xcb"}

        def wait_for(title: str, *then: str) -> None:
            command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title, *then]
            subprocess.run(command, env=on_display, timeout=WINDOW_SECONDS, check=True)

        with subprocess.Popen([program, "demo"], env=on_display, stderr=subprocess.PIPE) as window:
            try:
                wait_for("dance", "windowfocus", "--sync", "key", "--window", "0", "shift+F1")
                wait_for("^Manual")
            finally:
                window.kill()
            warnings = window.communicate()[1].decode(errors="replace")
    # Qt shows an empty page in place of a missing one, and only warns.
    if "No document for" in warnings:
        sys.exit(warnings)
    # The window survives an unexpected error, and writes it here.
    (log,) = folder.rglob("mocapsum.log")
    if errors := log.read_text(encoding="utf-8"):
        sys.exit(errors)


def try_out(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "MOCAPSUM_HOME": folder}
        try_commands(program, Path(folder), environment)
        if sys.platform == "linux":
            try_window(program, Path(folder), environment)


if __name__ == "__main__":
    try_out(Path(sys.argv[1]).absolute())
