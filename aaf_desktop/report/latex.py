"""Tables as LaTeX, for the packages booktabs, graphicx and longtable."""

from __future__ import annotations

from collections.abc import Iterable

from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.model.table import Cell, Table

LATEX_TABLES = marked_kind(
    "a LaTeX table of ours",
    rb"\A(\\documentclass\{article\}\n.*\n\\usepackage\{booktabs, graphicx, iftex, longtable"
    rb"|\\begin\{table\}\[htbp\]\\centering\\small\n\\caption.*\\smallskip\n\\resizebox"
    rb"|\{\\scriptsize\\setlength\{\\tabcolsep\}\{3pt\}\\setlength\{\\LTcapwidth)",
)

_LONG = 40  # rows; a table with more would not fit on a page
_WIDE = 70  # characters; a longer cell is wrapped
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # they could be read as options of the row above
        **dict.fromkeys(map(chr, [*range(32), 127]), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "–": "--",
        "−": "$-$",
        "…": r"\dots{}",
        "×": r"$\times$",
        "α": r"$\alpha$",  # noqa: RUF001
        "κ": r"$\kappa$",
    }
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=15mm]{geometry}
\usepackage{booktabs, graphicx, iftex, longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
"""


def escaped(text: str) -> str:
    return text.replace("--", "-\0-").translate(_ESCAPES | {0: "{}"})


def _side(table: Table, column: int) -> str:
    if table.is_numeric(column):
        return "r"
    wraps = any(len(table.text(row[column])) > _WIDE for row in table.rows)
    return r"p{0.6\linewidth}" if wraps else "l"


def latex_table(table: Table) -> str:
    """A float that shrinks to the width of the text or, for many rows, a `longtable`."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(value: Cell) -> str:
        text = table.text(value)
        return escaped(text if isinstance(value, str) else text.replace("-", "−"))

    sides = "".join(_side(table, column) for column in range(len(table.columns)))
    caption = rf"\caption{{{escaped(f'{table.title}. {table.note}'.strip())}}}"
    caption += rf"\label{{tab:{table.name.encode('ascii', 'ignore').decode()}}}"
    head = [r"\toprule", line(map(escaped, table.columns)), r"\midrule"]
    body = [*(line(map(cell, row)) for row in table.rows), r"\bottomrule"]
    if len(table.rows) > _LONG:
        lines = [
            r"{\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}",
            rf"\begin{{longtable}}{{{sides}}}",
            line([caption]),
            *[*head, r"\endfirsthead", *head, r"\endhead", *body],
            r"\end{longtable}}",
        ]
    else:
        lines = [
            r"\begin{table}[htbp]\centering\small",
            caption + r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *[rf"\begin{{tabular}}{{{sides}}}", *head, *body, r"\end{tabular}}"],
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def latex_document(tables: Iterable[Table]) -> str:
    """All tables in one document that compiles as it stands."""
    body = "\\clearpage\n".join(map(latex_table, tables))
    return f"{_PREAMBLE}\\begin{{document}}\n{body}\\end{{document}}\n"
