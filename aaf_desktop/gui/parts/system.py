"""Whether a window can open here. Checked before Qt starts, because Qt would abort."""

from __future__ import annotations

import ctypes
import importlib
import os
import re
import sys
from pathlib import Path

from aaf_desktop.basics.errors import AafError

_PACKAGES = {"libEGL": "libegl1", "libGL": "libgl1", "libglib-2.0": "libglib2.0-0"}


class NoDisplay(AafError):
    pass


def check_system() -> None:
    has_servers = sys.platform not in ("win32", "darwin")
    platform = os.environ.get("QT_QPA_PLATFORM")
    wayland = os.environ.get("WAYLAND_DISPLAY")
    if has_servers and not (platform or wayland or os.environ.get("DISPLAY")):
        remedy = 'Every job is also a command: see "aaf --help".'
        raise NoDisplay("there is no display to open a window on", remedy=remedy)
    try:
        widgets = importlib.import_module("PySide6.QtWidgets")
        plugin = Path(str(widgets.__file__)).parent / "Qt" / "plugins" / "platforms" / "libqxcb.so"
        if (platform == "xcb" or not (platform or wayland)) and plugin.is_file():
            ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        raise missing_library(str(error)) from None


def missing_library(message: str) -> AafError:
    """Debian names most packages after the library and its major version."""
    found = re.search(r"(lib[\w.+-]+?)\.so\.(\d+)[.\d]*: cannot open", message)
    if not found:
        return AafError(f"Qt cannot start ({message})")
    name, major = found.groups()
    package = _PACKAGES.get(name) or f"{name.lower()}{'-' if name[-1].isdigit() else ''}{major}"
    return AafError(
        f"Qt needs the system library {name}.so.{major}",
        remedy=f"On Debian or Ubuntu: sudo apt install {package}",
    )
