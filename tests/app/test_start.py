"""start.py checks the machine first, takes a CPU build of torch, and mends its environment.

pip is given only indexes on disk here, which hold empty stand-ins for torch.
"""

import ast
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pip
import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
sys.path.append(str(PACKAGING))

import interpreters  # noqa: E402
from environment import Environment  # noqa: E402

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's builds or programs")


def pretend(monkeypatch, system="Linux", machine="x86_64", release="", glibc="glibc 2.36", python=(3, 11)):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.release", lambda: release)
    monkeypatch.setattr("os.confstr", lambda name: glibc, raising=False)
    monkeypatch.setattr("sysconfig.get_platform", lambda: f"win-{machine.lower()}")
    monkeypatch.setattr("sys.version_info", python)


@pytest.mark.parametrize(
    ("computer", "words"),
    [
        ({"glibc": "glibc 2.34", "python": (3, 13)}, None),
        ({"system": "Darwin", "machine": "arm64", "release": "23.0.0"}, None),
        ({"system": "Windows", "machine": "AMD64"}, None),
        ({"python": (3, 10)}, "Python 3.11, 3.12 or 3.13, but this is Python 3.10"),
        ({"python": (3, 14)}, "Python 3.11, 3.12 or 3.13, but this is Python 3.14"),
        ({"glibc": "glibc 2.31"}, "glibc 2.34"),
        ({"glibc": None}, "glibc 2.34"),
        ({"machine": "aarch64"}, "Intel or AMD"),
        ({"system": "Darwin", "release": "24.1.0", "python": (3, 9)}, "Apple silicon"),
        ({"system": "Darwin", "machine": "arm64", "release": "22.6.0"}, "macOS 14"),
        ({"system": "Windows", "machine": "ARM64"}, "64-bit"),
    ],
)
def test_a_computer_without_wheels_is_told_what_it_needs(computer, words):
    with pytest.MonkeyPatch.context() as patch:
        pretend(patch, **computer)
        need = interpreters.unmet_need()
    assert need is None if words is None else words in need


@pytest.mark.parametrize("name", ["start.py", "interpreters.py"])
def test_the_check_uses_no_syntax_that_an_old_python_lacks(name):
    tree = ast.parse((PACKAGING / name).read_text(encoding="ascii"), feature_version=(3, 4))
    for node in ast.walk(tree):
        assert not isinstance(node, ast.JoinedStr | ast.AnnAssign)
        assert not any(isinstance(item, ast.Starred) for item in getattr(node, "elts", ()))
        assert not getattr(node, "returns", None)
        assert not getattr(node, "annotation", None)


@linux_only
def test_a_suitable_python_is_found_behind_one_that_does_not_start(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(interpreters, "PLACES", ())
    (tmp_path / "python3.11").symlink_to("/bin/false")
    assert interpreters.find_suitable() is None
    (tmp_path / "python3.13").symlink_to(Path(sys.executable).resolve())
    assert interpreters.find_suitable() == ["python3.13"]


def index_with(folder, *versions):
    """A package index on disk. Each torch in it is one line that says where it came from."""
    (folder / "torch").mkdir(parents=True)
    names = [f"torch-{version}-py3-none-any.whl" for version in versions]
    for name, version in zip(names, versions, strict=True):
        with zipfile.ZipFile(folder / "torch" / name, "w") as wheel:
            record = f"torch-{version}.dist-info"
            wheel.writestr("torch.py", f"print('{version} from {folder.name}')")
            wheel.writestr(f"{record}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
            wheel.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{record}/RECORD", "")
    (folder / "torch" / "index.html").write_text("".join(f'<a href="{name}">{name}</a>' for name in names))
    return folder.as_uri()


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """A new environment that borrows the tests' pip, without any of that pip's settings."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "empty"))
    environment = Environment(tmp_path / "checkout")
    venv.create(environment.folder, symlinks=True)
    environment._own_mark.touch()
    (site,) = environment.folder.glob("lib/*/site-packages")
    (site / "pip").symlink_to(Path(pip.__file__).parent)
    (site / "pip-0.dist-info").mkdir()
    (site / "pip-0.dist-info" / "INSTALLER").touch()
    return environment


def torch_in(environment):
    command = [environment.python, "-B", "-c", "import torch"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@linux_only
@pytest.mark.parametrize(("offered", "source"), [("2.13.0+cpu", "own"), ("2.12.0+cpu", "pytorch")])
def test_torch_is_a_cpu_build_from_pips_own_sources_if_they_have_it(
    environment, tmp_path, monkeypatch, offered, source
):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "own", "2.13.0", offered))
    environment.install_torch("2.13.0", index_with(tmp_path / "pytorch", "2.13.0+cpu"))
    assert torch_in(environment) == f"2.13.0+cpu from {source}"


@linux_only
def test_the_gpu_build_is_never_taken_instead(environment, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "own", "2.13.0"))
    with pytest.raises(SystemExit, match="PyTorch could not be installed from file:"):
        environment.install_torch("2.13.0", (tmp_path / "gone").as_uri())
    assert torch_in(environment) == ""


@linux_only
def test_a_half_installed_package_is_installed_again_and_a_whole_one_is_kept(environment, tmp_path):
    (site,) = environment.folder.glob("lib/*/site-packages")
    (site / "torch-2.13.0+cpu.dist-info").mkdir()
    for source in ("first", "second"):
        environment.prepare()
        environment.install_torch("2.13.0", index_with(tmp_path / source, "2.13.0+cpu"))
        assert torch_in(environment) == "2.13.0+cpu from first"


@linux_only
def test_an_environment_is_out_of_date_once_it_is_moved_or_its_python_is_gone(environment, tmp_path):
    requirements = PACKAGING / "requirements.txt"
    shutil.copy(PACKAGING.parent / "pyproject.toml", environment.checkout)
    stamp, digest = environment._stamp(requirements)
    stamp.write_text(digest)
    assert environment.is_current([requirements])

    moved = shutil.copytree(environment.checkout, tmp_path / "moved", symlinks=True)
    assert not Environment(moved).is_current([requirements])

    Path(environment.python).unlink()
    assert not environment.is_current([requirements])


@linux_only
def test_an_environment_of_its_own_is_made_again_when_its_python_is_gone(tmp_path):
    environment = Environment(tmp_path)
    environment._make_anew()
    Path(environment.python).unlink()
    (environment.folder / "stale").touch()
    environment._make_anew()
    assert environment._starts()
    assert not (environment.folder / "stale").exists()


@linux_only
@pytest.mark.parametrize("is_link", [False, True])
def test_a_link_or_the_users_own_folder_is_never_emptied(tmp_path, is_link):
    environment = Environment(tmp_path)
    folder = tmp_path / "elsewhere" if is_link else environment.folder
    folder.mkdir()
    (folder / "notes.txt").touch()
    if is_link:
        environment.folder.symlink_to(folder)
        environment._own_mark.touch()
    with pytest.raises(SystemExit, match="move it away"):
        environment.prepare()
    assert (folder / "notes.txt").exists()
