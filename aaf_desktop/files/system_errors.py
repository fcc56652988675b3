"""The system's refusals as errors of ours, wherever no reader or writer has explained them."""

from __future__ import annotations

import os

from aaf_desktop.basics.errors import AafError


def system_error(error: OSError) -> AafError:
    """Even asking whether a file exists can fail, in a folder that may not be entered."""
    named = isinstance(error.filename, str | bytes | os.PathLike)
    return AafError(
        error.strerror or str(error), file=os.fsdecode(error.filename) if named else None
    )
