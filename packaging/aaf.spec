# The standalone bundle for study participants: window and wizard, without agents or models.
# Build it on each system that it is for: make bundle
import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

HERE = Path(SPECPATH)
ROOT = HERE.parent
ICON = str(ROOT / "resources" / "icon.png")
FONTS = Path(find_spec("qtawesome").origin).with_name("fonts")

OURS_LEFT_OUT = ["agents.language", "agents.qa", "cli", "gui.lab", "gui.results", "lab", "views.plots"]
LEFT_OUT = """distributed dask matplotlib sklearn PIL torch transformers onnxruntime
    tokenizers huggingface_hub rdflib typer rich tkinter pytest setuptools psutil sympy
    math_verify openai narwhals pandas polars pyarrow IPython""".split()
LEFT_OUT.append("readline")  # it would bring libreadline, which is under the GPL
# The window imports some of its parts by name, which PyInstaller cannot see.
WINDOW = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts)
    for file in (ROOT / "aaf_desktop" / "gui").rglob("[!_]*.py")
]
EXCLUDED = [*LEFT_OUT, *(f"aaf_desktop.{name}" for name in OURS_LEFT_OUT)]

analysis = Analysis(
    [str(ROOT / "aaf_desktop" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[
        (ICON, "aaf_desktop/resources"),
        (str(ROOT / "aaf_desktop" / "__init__.pyi"), "aaf_desktop"),  # the list of public names
        (str(ROOT / "resources" / "study"), "aaf_desktop/resources/study"),
        (str(ROOT / "sample_runs"), "aaf_desktop/sample_runs"),
        (str(FONTS / "materialdesignicons6*"), "qtawesome/fonts"),
    ],
    hiddenimports=[
        *(name for name in WINDOW if not name.startswith(tuple(EXCLUDED))),
        "_cffi_backend",  # imported by miniaudio's compiled part
    ],
    excludes=EXCLUDED,
)
sys.path.insert(0, str(HERE))
from licence_texts import licence_texts

modules = [name for name, *_ in analysis.pure] + ["qtawesome"]  # of which only the font is taken
libraries = [Path(source) for _, source, kind in analysis.binaries if kind != "SYMLINK"]
analysis.datas += [
    (f"licences/{place}", str(text), "DATA")
    for place, text in licence_texts(modules, libraries).items()
]
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="aaf-desktop",
    console=False,
    icon=None if sys.platform == "linux" else ICON,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="aaf-desktop")

beside = {
    "linux": ["install.sh", "aaf-desktop.desktop", "aaf-desktop.xml"],
    "win32": ["install.cmd"],
}.get(sys.platform, [])
for file in [ROOT / "LICENSE", ROOT / "NOTICES.md", *(HERE / name for name in beside)]:
    shutil.copy(file, Path(DISTPATH) / "aaf-desktop")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="AAF Desktop.app",
        icon=ICON,
        bundle_identifier="org.aaf-desktop.app",
        version=version("aaf-desktop"),
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "AAF Desktop file",
                    "CFBundleTypeExtensions": ["aafstudy", "aafresults", "aaf"],
                    "CFBundleTypeRole": "Viewer",
                }
            ]
        },
    )
