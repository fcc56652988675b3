"""The report as one HTML page that needs no other file."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from html import escape

from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.outputs import marked_kind

REPORT_PAGE = marked_kind(
    "a report", rb"\A<!DOCTYPE html>\n.*\n.*\n<title>Evaluation report</title><style>"
)

_OPEN_ROWS = 25  # a longer table is folded
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff;
  max-width: 64rem; margin: 2rem auto; padding: 0 1.25rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d3d9e2 }
nav a { color: #0b69b7; margin-right: 1rem }
figure, details { margin: 1.25rem 0 }
figcaption, summary { font-weight: 600 }
summary { cursor: pointer }
img { display: block; width: 100%; max-width: 54rem }
details div { overflow-x: auto }
table { border-collapse: collapse; margin-top: .4rem; font-size: .9rem;
  font-variant-numeric: tabular-nums; border-block: 1.5px solid #1d2430 }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: top }
th { border-bottom: 1px solid #5c6675; vertical-align: bottom }
tbody tr:nth-child(even) { background: #f3f5f8 }
table:has(.n) td { white-space: nowrap }
.n { text-align: right }
.note { color: #5c6675; font-size: .875rem; margin: .4rem 0 }
.conclusion { font-size: 1.25rem; font-weight: 600; margin: 1rem 0 .3rem }
.detail { margin: .3rem 0 .8rem }
.caution { background: #ffe9a3; padding: .6rem .9rem; border-radius: 5px }
@media print { nav { display: none } figure, tr { break-inside: avoid } }
"""


def paragraph(text: str, kind: str = "note") -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def html_table(table: Table) -> str:
    sides = [' class="n"' if table.is_numeric(n) else "" for n in range(len(table.columns))]

    def line(tag: str, cells: Sequence[str]) -> str:
        filled = zip(sides, map(escape, cells), strict=False)
        return f"<tr>{''.join(f'<{tag}{side}>{text}</{tag}>' for side, text in filled)}</tr>\n"

    body = "".join(line("td", list(map(table.text, row))) for row in table.rows)
    return (
        f"<details{' open' if len(table.rows) <= _OPEN_ROWS else ''}>"
        f"<summary>{escape(table.title)}</summary>\n"
        f"<div><table><thead>{line('th', table.columns)}</thead><tbody>\n{body}</tbody>"
        f"</table></div>{paragraph(table.note)}</details>"
    )


def html_figure(title: str, svg: bytes, note: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return (
        f'<figure><figcaption>{escape(title)}</figcaption><img alt="{escape(title)}" '
        f'src="{source}">{paragraph(note)}</figure>'
    )


def html_page(title: str, lead: Sequence[str], sections: Mapping[str, Sequence[str]]) -> str:
    """`lead` and the sections' parts are HTML; the title and the headings are text."""
    links = (f'<a href="#part-{n}">{escape(name)}</a>' for n, name in enumerate(sections))
    parts = (
        f'<h2 id="part-{n}">{escape(name)}</h2>\n' + "\n".join(content)
        for n, (name, content) in enumerate(sections.items())
    )
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>",
            f"<h1>{escape(title)}</h1>",
            *lead,
            f"<nav>{' '.join(links)}</nav>",
            *parts,
            "</body></html>\n",
        ]
    )
