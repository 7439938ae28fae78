"""The checkout's .venv: making it, keeping it current, and mending it after a move or an interruption."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import interpreters

PYTORCH_INDEX = "https://download.pytorch.org/whl/cpu"
WRITE_SITE_FOLDER = "import os, sysconfig; os.write(1, os.fsencode(sysconfig.get_path('purelib')))"


class Environment:
    def __init__(self, checkout: Path) -> None:
        self.checkout = checkout
        self.folder = checkout / ".venv"
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.python = str(self.programs / "python")
        self._own_mark = self.folder / "made-by-mocapsum"
        self._pip = [self.python, "-m", "pip", "--disable-pip-version-check"]

    def is_current(self, requirements: list[Path]) -> bool:
        return self._starts() and all(
            stamp.exists() and stamp.read_text(encoding="ascii") == digest
            for stamp, digest in map(self._stamp, requirements)
        )

    def install(self, requirements: list[Path], torch_index: str = PYTORCH_INDEX) -> None:
        """Packages that are already there are kept, so this is quick after a move."""
        _say(f"Setting up mocapsum in {self.folder}. The first time, this takes a few minutes.")
        _say("Step 1 of 4: preparing Python.")
        self.prepare()

        _say("Step 2 of 4: installing PyTorch.")
        pins = "\n".join(path.read_text(encoding="utf-8") for path in requirements)
        (torch_version,) = re.findall(r"^torch==(\S+)", pins, re.MULTILINE)
        self.install_torch(torch_version, torch_index)

        _say("Step 3 of 4: installing the other packages. After the downloads, pip is silent for a while.")
        files = [f"--requirement={path}" for path in requirements]
        _run([*self._pip, "install", "--only-binary=:all:", *files])

        _say("Step 4 of 4: installing mocapsum.")
        editable = ["--no-deps", "--no-build-isolation", "--editable", str(self.checkout)]
        _run([*self._pip, "install", "--quiet", *editable])
        for stamp, digest in map(self._stamp, requirements):
            stamp.write_text(digest, encoding="ascii")

    def prepare(self) -> None:
        """Leave a Python that starts, with pip, and with no package that only seems installed."""
        if not self._starts():
            self._make_anew()
        if self._own_mark.exists():
            for record in self._records("*"):
                # pip writes this file once the package's own are in place.
                if not (record / "INSTALLER").exists():
                    shutil.rmtree(record)
        if not self._records("pip-*"):
            _run([self.python, "-m", "ensurepip"])

    def install_torch(self, version: str, index: str) -> None:
        """On Linux, PyPI's torch brings gigabytes of GPU libraries, so take the CPU build."""
        if self._records(f"torch-{version}") or self._records(f"torch-{version}+*"):
            return
        install = [*self._pip, "install", "--no-deps"]
        cpu_build = f"{version}+cpu"
        if sys.platform != "linux":
            _run([*install, f"torch=={version}"])
        elif cpu_build in self._offered_versions("torch"):
            _run([*install, f"torch=={cpu_build}"])
        else:
            _say(f"pip's own sources offer no CPU build of PyTorch, so it comes from {index}.")
            _run(
                [*install, f"--index-url={index}", f"torch=={cpu_build}"],
                failure=f"PyTorch could not be installed from {index}; check the connection and start again, "
                "or see docs/install.md for other ways to get it.",
            )

    def _make_anew(self) -> None:
        """Only a folder that was made here is ever deleted: any other may hold the user's own work."""
        if self._own_mark.exists() and not self.folder.is_symlink():
            shutil.rmtree(self.folder)
        elif self.folder.is_symlink() or self.folder.is_file() or any(self.folder.glob("*")):
            sys.exit(f"{self.folder} holds no Python that mocapsum can use; move it away and start again.")
        self.folder.mkdir(exist_ok=True)
        self._own_mark.touch()
        _run([sys.executable, "-m", "venv", "--without-pip", str(self.folder)])

    def _offered_versions(self, package: str) -> list[str]:
        """What pip's configured indexes and folders hold for this Python. Nothing is downloaded."""
        listing = subprocess.run([*self._pip, "index", "versions", package], capture_output=True, check=False)
        return listing.stdout.decode("ascii", "replace").replace(",", " ").split()

    def _starts(self) -> bool:
        # Without pyvenv.cfg, the folder's Python would install into the system's.
        return (self.folder / "pyvenv.cfg").exists() and interpreters.is_suitable([self.python])

    def _records(self, pattern: str) -> list[Path]:
        """The .dist-info folders of the installed packages whose name and version match."""
        site = Path(os.fsdecode(subprocess.check_output([self.python, "-c", WRITE_SITE_FOLDER])))
        return list(site.glob(f"{pattern}.dist-info"))

    def _stamp(self, requirements: Path) -> tuple[Path, str]:
        """Where an install is noted, and what the note says while that install is current."""
        content = requirements.read_bytes() + (self.checkout / "pyproject.toml").read_bytes()
        # The first changes when the checkout is moved, the second when the system's Python is upgraded.
        places = bytes(self.checkout) + bytes(Path(self.python).resolve())
        return self.folder / f"{requirements.stem}.installed", hashlib.sha256(content + places).hexdigest()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _run(command: list[str], failure: str = "") -> None:
    # Standard output is kept for the results of the command that follows.
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(failure or "Setting up failed for the reason above; start again to go on from there.")
