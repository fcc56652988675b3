"""Results as a notebook takes them: HTML for a cell's output, a figure, and data frames."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.tables.frames import FrameLibrary, frame_of
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.views.conclusion import Conclusion, cautions, conclusion
from aaf_desktop.views.diagnosis_tables import diagnosis_tables
from aaf_desktop.views.plots.diagnosis_plot import PAPER_SIZE, diagnosis_figure
from aaf_desktop.views.plots.style import draw, figure_files
from aaf_desktop.views.report.html import html_table, paragraph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Colours are left to the notebook's theme, and no rule reaches beyond our own output.
_STYLE = """<style>
.aaf { max-width: 54rem }
.aaf p.conclusion { font-size: 1.15em; margin: 0 0 .3em }
.aaf p.caution { border-left: 4px solid #e69f00; padding-left: .6em }
.aaf p.note { opacity: .75; font-size: .9em; margin: .3em 0 }
.aaf details { margin: .8em 0 }
.aaf summary { font-weight: 600; cursor: pointer }
.aaf details div { overflow-x: auto }
.aaf details table { margin: .3em 0; table-layout: auto }
</style>"""
_TITLE_CHARACTERS = 300


def _output(parts: Iterable[str]) -> str:
    """The classes keep MathJax from reading "$5 and $6" as a formula."""
    return f'{_STYLE}<div class="aaf tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _headline(text: str) -> str:
    """Bold by its tag, since a notebook that is not trusted loses the style sheet."""
    return f'<p class="conclusion"><strong>{escape(text)}</strong></p>'


def result_html(said: Conclusion, warned: Iterable[str], tables: Sequence[Table]) -> str:
    lead = _headline(said.headline), paragraph(said.detail, "detail")
    return _output([*lead, *(paragraph(x, "caution") for x in warned), *map(html_table, tables)])


def diagnosis_html(diagnosis: Diagnosis) -> str:
    warned = cautions(diagnosis, "normalise=True")
    return result_html(conclusion(diagnosis), warned, diagnosis_tables(diagnosis))


def picture_html(title: str, png: bytes, note: str) -> str:
    """The picture has twice the pixels that it is shown with."""
    title, width = shorten(title, _TITLE_CHARACTERS), int.from_bytes(png[16:20]) // 2
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    picture = f'<img alt="The tree of {escape(title)}" width="{width}" src="{source}">'
    return _output([_headline(title), picture, paragraph(note)])


def diagnosis_plot(diagnosis: Diagnosis) -> Figure:
    from matplotlib.figure import Figure

    if not diagnosis.has_figures:
        remedy = "Its conclusion says what the gold tells."
        raise AafError("this diagnosis has no figures to plot", remedy=remedy)
    figure = draw(partial(diagnosis_figure, diagnosis), figure=Figure(figsize=PAPER_SIZE))
    figure._repr_png_ = partial(_png, figure)  # type: ignore[attr-defined]
    return figure


def _png(figure: Figure) -> bytes:
    """Jupyter knows how to show a figure only once pyplot has made one."""
    return figure_files(figure, ["png"], dpi=110)["png"]


def diagnosis_frame(diagnosis: Diagnosis, library: FrameLibrary | None) -> Any:
    rows = list(diagnosis.iter_rows())
    return frame_of(list(rows[0]), (list(row.values()) for row in rows), library)
