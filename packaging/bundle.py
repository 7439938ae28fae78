"""Build the desktop bundle into dist/, and run a full analysis in it to prove it whole."""

import os
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

from notices import write_notices

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUNDLE = ROOT / "dist" / "mocapsum"

TRIAL = (
    "demo --write takes",
    "export takes/dance.npz --format events -o χορός.c3d",
    "info χορός.c3d",
    "beats χορός.c3d --sound clicks.wav -o beats.csv",
    "summarize χορός.c3d -o keys.csv",
    "summarize χορός.c3d --method hsmrs -o hsmrs.xlsx",
    "summarize χορός.c3d --method k-optics --features pca -o optics.eaf",
    "discover χορός.c3d --method isomap --save-model model.npz -o patterns.csv",
    "classify χορός.c3d --model model.npz -o classified.csv",
    "propagate χορός.c3d --marks typed.csv -o found.csv",
    "compare χορός.c3d --reference keys.csv --candidate hsmrs.xlsx",
    "export χορός.c3d --marks keys.csv -o storyboard.pdf",
    "export χορός.c3d --marks keys.csv -o report.html",
    "export χορός.c3d --marks keys.csv --size 240 -o clip.mp4",
    "batch takes --out-dir results --jobs 2",
)


def build() -> None:
    spec = PACKAGING / "mocapsum.spec"
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", str(spec)], cwd=ROOT, check=True)
    write_notices(BUNDLE)
    shutil.copy(ROOT / "resources" / "mocapsum_resources" / "icon.png", BUNDLE / "mocapsum.png")
    if (launcher := PACKAGING / sys.platform).is_dir():
        shutil.copytree(launcher, BUNDLE, dirs_exist_ok=True)


def write_clicks(path: Path) -> None:
    """Twenty seconds of two clicks a second."""
    click = b"\xff\x7f" * 20
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(click.ljust(8000, b"\0") * 40)


def try_out() -> None:
    program = BUNDLE / ("mocapsum-cli" if sys.platform == "win32" else "mocapsum")
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "MOCAPSUM_HOME": folder}
        Path(folder, "typed.csv").write_text("frame;label\n260;Αριστερό πόδι ψηλά\n", encoding="cp1253")
        write_clicks(Path(folder, "clicks.wav"))
        for line in TRIAL:
            subprocess.run([program, *line.split()], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    build()
    try_out()
    print(f"The bundle is in {BUNDLE}")
