"""Tables as LaTeX, for the packages booktabs, graphicx and longtable."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.files.outputs import marked_kind

LATEX_TABLES = marked_kind(
    "a LaTeX table of ours",
    rb"\A(\\documentclass\{article\}\n.*\n\\usepackage\{booktabs, graphicx, iftex, longtable"
    rb"|\\begin\{table\}\[htbp\]\\centering\\small\n\\caption.*\\smallskip\n\\resizebox"
    rb"|\{\\scriptsize\\setlength\{\\tabcolsep\}\{3pt\}\\setlength\{\\LTcapwidth)",
)

_LONG = 40  # rows; a table with more would not fit on a page
_WIDE = 70  # characters; a longer cell is wrapped
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_LETTERS = {
    unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper()}".replace(
            "LAMBDA",
            "LAMDA",  # Unicode's spelling
        )
    ): rf"$\{name}$"
    for name in _GREEK.split()
}
_SIGNS = r"""≥ \geq ≤ \leq ≈ \approx ≠ \neq ≡ \equiv ∼ \sim ∝ \propto ∞ \infty ∑ \sum ∏ \prod
    √ \surd ∫ \int ∂ \partial ∇ \nabla ∈ \in ∉ \notin ⊂ \subset ⊆ \subseteq ∪ \cup ∩ \cap
    ∅ \emptyset ∀ \forall ∃ \exists ∧ \wedge ∨ \vee ⇒ \Rightarrow ⇔ \Leftrightarrow
    ↔ \leftrightarrow ⋅ \cdot ∆ \Delta ′ {}' ″ {}'' − - × \times"""  # noqa: RUF001
_LONE_GREEK = re.compile(r"(?<![\u0370-\u03ff])[\u0370-\u03ff](?![\u0370-\u03ff])")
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
        "…": r"\dots{}",
        **{sign: f"${code}$" for sign, code in re.findall(r"(\S+)\s+(\S+)", _SIGNS)},
    }
)
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=15mm]{geometry}
\usepackage{booktabs, graphicx, iftex, longtable}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
"""


def escaped(text: str) -> str:
    """A Greek letter on its own is a symbol. Greek words are left to an engine with their font."""
    plain = text.replace("--", "-\0-").translate(_ESCAPES | {0: "{}"})
    return _LONE_GREEK.sub(lambda letter: _LETTERS.get(letter[0], letter[0]), plain)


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


def _stand_ins(body: str) -> str:
    """pdfLaTeX stops at a character that it does not know, so it is told to print its number."""
    lines = []
    for character in sorted(mark for mark in set(body) if not mark.isascii()):
        number = f"{ord(character):04X}"
        shown = _LETTERS.get(character, f"{{[U+{number}]}}")
        lines.append(
            rf"\ifcsname u8:\detokenize{{{character}}}\endcsname"
            rf"\else\DeclareUnicodeCharacter{{{number}}}{{{shown}}}\fi"
        )
    return "\n".join([r"\ifPDFTeX", *lines, "\\fi\n"]) if lines else ""


def latex_document(tables: Iterable[Table]) -> str:
    """All tables in one document that compiles as it stands."""
    body = "\\clearpage\n".join(map(latex_table, tables))
    return f"{_PREAMBLE}{_stand_ins(body)}\\begin{{document}}\n{body}\\end{{document}}\n"
