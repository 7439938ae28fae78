# PyInstaller's recipe for the desktop bundle; packaging/bundle.py runs it.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

from mocapsum_core.version import __version__

root = Path(SPECPATH).parent
icon = str(root / "resources/mocapsum_resources/icon.png")
manual = (str(root / "docs"), "mocapsum_resources/manual")

# These import their parts by name, or read files of their own.
WHOLE = ("mocapsum_core", "mocapsum_app", "mocapsum_resources", "chardet")

analysis = Analysis(
    [str(root / "app/mocapsum_app/cli/__main__.py")],
    pathex=[str(root), str(root / "app"), str(root / "resources")],
    hiddenimports=[name for package in WHOLE for name in collect_submodules(package)],
    datas=[manual, *(entry for package in WHOLE for entry in collect_data_files(package))],
    binaries=collect_dynamic_libs("ezc3d"),
    excludes=[
        "dask", "distributed", "hypothesis", "IPython", "mypy", "pytest", "tkinter",
        "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtTest",
    ],
    # matplotlib only writes files. PyOpenGL and PDFium have hooks that find their parts.
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
)
# torch ships its own test programs, some 130 MB of them.
for contents in (analysis.binaries, analysis.datas):
    contents[:] = [entry for entry in contents if not re.match(r"torch.(test|bin.(?!torch_shm_manager))", entry[0])]
archive = PYZ(analysis.pure)
shared = {"exclude_binaries": True, "icon": icon}
programs = [EXE(archive, analysis.scripts, name="mocapsum", console=sys.platform == "linux", **shared)]
if sys.platform == "win32":
    # A windowed program on Windows has no standard output, so the command line gets its own.
    programs.append(EXE(archive, analysis.scripts, name="mocapsum-cli", **shared))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="mocapsum")

if sys.platform == "darwin":
    # The application is passed on without the folder, so it needs the notices inside it.
    sys.path.insert(0, SPECPATH)
    from notices import write_notices

    notices = Path(workpath) / "notices"
    write_notices(notices)
    BUNDLE(
        folder,
        Tree(str(notices)),
        name="mocapsum.app",
        icon=icon,
        bundle_identifier="mocapsum",
        version=re.match(r"\d+\.\d+\.\d+", __version__)[0],  # macOS allows three numbers and no more
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Motion capture take or project",
                    "CFBundleTypeExtensions": ["mocapsum", "c3d", "bvh", "amc", "trc"],
                    "CFBundleTypeRole": "Editor",
                }
            ],
        },
    )
