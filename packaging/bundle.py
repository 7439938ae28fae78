"""Build the desktop bundle into dist/, and try it out."""

import shutil
import subprocess
import sys
from pathlib import Path

from notices import write_notices
from trial import try_out

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUNDLE = ROOT / "dist" / "mocapsum"
PROGRAM = BUNDLE / ("mocapsum-cli" if sys.platform == "win32" else "mocapsum")


def build() -> None:
    spec = PACKAGING / "mocapsum.spec"
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", str(spec)], cwd=ROOT, check=True)
    write_notices(BUNDLE)
    shutil.copy(ROOT / "resources" / "mocapsum_resources" / "icon.png", BUNDLE / "mocapsum.png")
    if (launcher := PACKAGING / sys.platform).is_dir():
        shutil.copytree(launcher, BUNDLE, dirs_exist_ok=True)


if __name__ == "__main__":
    build()
    try_out(PROGRAM)
    print(f"The bundle is in {BUNDLE}")
