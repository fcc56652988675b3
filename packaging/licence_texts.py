"""The licence texts of everything that PyInstaller put into the bundle."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

Licence = tuple[str, Path]
"""A path below the bundle's `licences` folder, and the file that goes there."""

_QT = ("pyside6", "shiboken6")
_OURS = "aaf_desktop"
_COMMON = Path("/usr/share/common-licenses")


def licence_texts(modules: Iterable[str], libraries: Iterable[Path]) -> dict[str, Path]:
    """Ends the build if a Python package, or on Linux a system library, has no text."""
    # Qt's wheels carry no text, and the LGPL is a list of changes to the GPL.
    texts = [
        (f"Qt and PySide6/{f.name}", f) for f in Path(__file__).with_name("licences").iterdir()
    ]
    return dict([*texts, _of_python(), *_of_packages(modules), *_of_system(libraries)])


def _of_python() -> Licence:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (text := Path(folder, "LICENSE.txt")).is_file():
            return "Python/LICENSE.txt", text
    raise SystemExit("This Python has no LICENSE.txt. Build the bundle with one that has.")


def _of_packages(modules: Iterable[str]) -> Iterator[Licence]:
    owners = packages_distributions()
    packages = {module.partition(".")[0] for module in modules} - {_OURS}
    for name in sorted({name for package in packages for name in owners.get(package, ())}):
        if name.lower().startswith(_QT):
            continue
        files = distribution(name).files or ()
        texts = [
            f for f in files if re.match(r"(?i)(LICEN[CS]E|COPYING|NOTICE)(?!.*\.pyc?$)", f.name)
        ]
        if not texts:
            raise SystemExit(f"{name} has no licence text. Leave it out of the bundle.")
        for text in texts:
            inside = "/".join(part for part in text.parts[1:] if part != "licenses")
            yield f"{name}/{inside}", Path(str(text.locate()))


def _of_system(libraries: Iterable[Path]) -> Iterator[Licence]:
    """On Windows and macOS the system's libraries stay out of the bundle."""
    with_python = tuple(Path(p).resolve() for p in (sys.prefix, sys.base_prefix) if p != "/usr")
    for library in libraries if sys.platform == "linux" else ():
        is_packaged = "-packages" in str(library)
        if is_packaged or any(map(library.resolve().is_relative_to, with_python)):
            continue
        texts = list(_of_debian(library) if shutil.which("dpkg") else _of_rpm(library))
        if not texts:
            raise SystemExit(f"No licence text was found for {library}.")
        yield from texts


def _of_debian(library: Path) -> Iterator[Licence]:
    # dpkg may know the file under /lib or under /usr/lib, so only its name is asked for.
    for line in _lines("dpkg", "--search", f"*/{library.resolve().name}")[:1]:
        package = line.partition(":")[0]
        if (text := Path("/usr/share/doc", package, "copyright")).is_file():
            yield f"system/{package}.txt", text
            for name in re.findall(
                r"common-licenses/([\w.-]*\w)", text.read_text("utf-8", "replace")
            ):
                if (_COMMON / name).is_file():
                    yield f"system/common-licenses/{name}", _COMMON / name


def _of_rpm(library: Path) -> Iterator[Licence]:
    for text in map(Path, _lines("rpm", "--query", "--licensefiles", "--file", str(library))):
        if text.is_file():
            yield f"system/{text.parent.name}/{text.name}", text


def _lines(*command: str) -> list[str]:
    if not shutil.which(command[0]):
        return []
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
