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
_COLUMNS_ON_A_PHONE = 4  # of a wider table, each row becomes a card there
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
@media screen and (max-width: 40rem) {
  body { margin-top: 1rem; padding: 0 .75rem }
  img { max-width: 26rem }
  table { width: 100%; font-size: .8rem }
  th, td { padding: .2rem .3rem }
  table:has(.n) td:not(.n) { white-space: normal; overflow-wrap: anywhere; min-width: 5.5rem }
  .wide thead, .wide td:empty { display: none }
  .wide tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); padding: .3rem 0 }
  table.wide td { text-align: left; white-space: normal }
  .wide td:first-child { grid-column: 1 / -1; font-weight: 600 }
  .wide td::before { content: attr(data-name); display: block; color: #5c6675;
    font-size: .75rem; font-weight: 400 }
}
@media print { nav { display: none } figure, tr { break-inside: avoid } }
"""


def paragraph(text: str, kind: str = "note") -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""


def html_table(table: Table) -> str:
    sides = [' class="n"' if table.is_numeric(n) else "" for n in range(len(table.columns))]

    is_wide = len(sides) > _COLUMNS_ON_A_PHONE
    named = [
        f'{side} data-name="{escape(name)}"' if is_wide else side
        for side, name in zip(sides, table.columns, strict=True)
    ]

    def line(tag: str, marks: Sequence[str], cells: Sequence[str]) -> str:
        filled = zip(marks, map(escape, cells), strict=False)
        return f"<tr>{''.join(f'<{tag}{mark}>{text}</{tag}>' for mark, text in filled)}</tr>\n"

    body = "".join(line("td", named, list(map(table.text, row))) for row in table.rows)
    head = line("th", sides, table.columns)
    return (
        f"<details{' open' if len(table.rows) <= _OPEN_ROWS else ''}>"
        f"<summary>{escape(table.title)}</summary>\n"
        f"<div><table{' class=wide' if is_wide else ''}>"
        f"<thead>{head}</thead><tbody>\n{body}</tbody>"
        f"</table></div>{paragraph(table.note)}</details>"
    )


def html_figure(title: str, svg: bytes, narrow_svg: bytes, note: str) -> str:
    """A phone gets the narrow drawing, in which the type is as large as the page's."""
    source, narrow = (
        f"data:image/svg+xml;base64,{base64.b64encode(x).decode()}" for x in (svg, narrow_svg)
    )
    return (
        f"<figure><figcaption>{escape(title)}</figcaption><picture>"
        f'<source media="screen and (max-width: 40rem)" srcset="{narrow}">'
        f'<img alt="{escape(title)}" src="{source}"></picture>{paragraph(note)}</figure>'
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
