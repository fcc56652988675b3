"""The command that imports what a dialog has been told."""

from __future__ import annotations

import os
import shlex
import subprocess

from aaf_desktop.window_state.import_preview import ImportRequest, data_set_name


def import_command(request: ImportRequest) -> str:
    """Ready to be pasted into this system's shell."""
    options = request.options
    settings = {
        "--format": getattr(options.format, "name", options.format),
        "--sheet": options.sheet,
        "--lines-per-text": options.lines_per_text,
        "--answer": options.answer,
        "--texts": options.texts,
        "--collection": options.collection,
        "--references": request.references,
        "--strategy": request.preset,
        "--budget": request.budget,
    }
    pairs = {
        "--column": options.columns,
        "--scale": options.scales,
        "--reference-column": request.reference_columns,
    }
    flags = {"--pool": options.pool, "--keep-subwords": options.keep_subwords}
    words = ["aaf", "import", *map(str, request.paths)]
    for option, named in pairs.items():
        words += [word for name, to in named.items() for word in (option, f"{name}={to}")]
    words += [word for option, to in settings.items() if to for word in (option, str(to))]
    words += [flag for flag, is_set in flags.items() if is_set]
    words += ["-o", f"{data_set_name(request)}.aafset"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
