"""The look that all plots share, on screen and in files."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.writing import writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")
MARKERS = "osD^vP*X"

Inches = tuple[float, float]
PAGE_SIZE: Inches = (8, 4.8)

_drawing = threading.RLock()


@dataclass(frozen=True)
class Palette:
    """`series` holds Okabe and Ito's colours, which colour-blind readers can tell apart."""

    background: str
    text: str
    muted: str
    grid: str
    series: tuple[str, ...]
    type_size: float = 9.5

    def colour(self, index: int) -> str:
        return self.series[index % len(self.series)]


_SHARED = ("#E69F00", "#009E73", "#CC79A7", "#D55E00")
LIGHT = Palette(
    "#ffffff", "#1d2430", "#5c6675", "#dfe3e9", ("#0072B2", *_SHARED, "#56B4E9", "#000000")
)
DARK = Palette(
    "#1b1f26", "#e6e9ee", "#a0a9b8", "#363d49", ("#56B4E9", *_SHARED, "#0072B2", "#F0E442")
)

Plot = Callable[["Figure", Palette], None]
"""Draws on an empty figure. Bind its data with `functools.partial`, so that it can be pickled."""


def _settings(palette: Palette) -> dict[Any, Any]:
    from matplotlib.rcsetup import cycler

    return {
        "text.parse_math": False,  # a "$" in a user's text is a dollar sign
        "font.size": palette.type_size,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "figure.facecolor": palette.background,
        "axes.facecolor": palette.background,
        "axes.edgecolor": palette.muted,
        "axes.labelcolor": palette.text,
        "axes.titlesize": palette.type_size + 1,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=palette.series),
        "grid.color": palette.grid,
        "text.color": palette.text,
        "xtick.color": palette.muted,
        "ytick.color": palette.muted,
        "xtick.labelcolor": palette.text,
        "ytick.labelcolor": palette.text,
        "legend.frameon": False,
    }


@contextmanager
def styled(palette: Palette) -> Iterator[None]:
    """Matplotlib's settings belong to the whole process, so only one thread draws at a time."""
    import matplotlib

    with _drawing, matplotlib.rc_context(_settings(palette)), warnings.catch_warnings():
        # A missing glyph shows as a box and a cramped plot as cramped, which says as much.
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def draw(plot: Plot, palette: Palette = LIGHT, figure: Figure | None = None) -> Figure:
    """Draw on a new figure, or on `figure` after clearing it."""
    from matplotlib.figure import Figure

    with styled(palette):
        figure = figure or Figure(figsize=PAGE_SIZE)
        figure.clear()
        figure.set_layout_engine("constrained")
        figure.set_facecolor(palette.background)
        plot(figure, palette)
        for axes in figure.axes:  # ticks are made lazily, and would miss these settings
            axes.tick_params(colors=palette.muted, labelcolor=palette.text, grid_color=palette.grid)
            axes.get_xticklabels()
            axes.get_yticklabels()
    return figure


def figure_files(figure: Figure, kinds: Sequence[str], dpi: int = 160) -> dict[str, bytes]:
    """On white, as PNG, SVG or PDF. It is laid out only once."""
    files = {}
    with styled(LIGHT):
        for kind in kinds:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=dpi, facecolor="white")
            figure.set_layout_engine("none")
            files[kind] = buffer.getvalue()
    return files


def plot_files(
    plot: Plot, kinds: Sequence[str] = PLOT_FORMATS, size: Inches = PAGE_SIZE
) -> dict[str, bytes]:
    from matplotlib.figure import Figure

    return figure_files(draw(plot, figure=Figure(figsize=size)), kinds)


def save_figure(figure: Figure, path: Path, dpi: int = 160) -> None:
    """The extension chooses the format."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in PLOT_FORMATS:
        raise AafError("a plot's name must end in .png, .svg or .pdf", file=path)
    with writing(path) as file:
        file.write(figure_files(figure, [kind], dpi)[kind])


def save_plot(plot: Plot, path: Path) -> None:
    save_figure(draw(plot), path)
