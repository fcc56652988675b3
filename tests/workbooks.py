"""The smallest workbooks that spreadsheets open, from {title: rows}."""

import io
import zipfile
from xml.sax.saxutils import escape

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in parts.items():
            packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), text, packing)
    return data.getvalue()


def _excel_cell(name, cell):
    if isinstance(cell, str):
        return f'<c r="{name}" t="inlineStr"><is><t>{escape(cell)}</t></is></c>'
    return f'<c r="{name}" t="{"b" if isinstance(cell, bool) else "n"}"><v>{cell:g}</v></c>'


def excel_parts(sheets, further_rows="", merged=""):
    parts, listed, related = {}, "", ""
    for number, (title, rows) in enumerate(sheets.items(), 1):
        body = "".join(
            f'<row r="{r}">'
            + "".join(_excel_cell(f"{chr(65 + c)}{r}", v) for c, v in enumerate(row) if v != "")
            + "</row>"
            for r, row in enumerate(rows, 1)
        )
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
        parts[f"xl/worksheets/sheet{number}.xml"] = (
            f"<worksheet {_MAIN}><sheetData>{body}{further_rows}</sheetData>{merges}</worksheet>"
        )
        listed += f'<sheet name="{title}" sheetId="{number}" r:id="r{number}"/>'
        related += (
            f'<Relationship Id="r{number}" Type="{_RELATIONS}/worksheet" '
            f'Target="worksheets/sheet{number}.xml"/>'
        )
    book = f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    return parts | {
        "_rels/.rels": f"<Relationships {_PACKAGE}>{book}</Relationships>",
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets>'
        "</workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships {_PACKAGE}>{related}</Relationships>",
    }


def _open_document_cell(cell):
    if cell == "":
        return "<table:table-cell/>"
    if isinstance(cell, str):
        text = f"<text:p>{escape(cell)}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
    if isinstance(cell, bool):
        value = f'office:value-type="boolean" office:boolean-value="{str(cell).lower()}"'
        return f"<table:table-cell {value}/>"
    return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'


def open_document_parts(sheets, further_rows=""):
    tables = "".join(
        f'<table:table table:name="{title}">'
        + "".join(
            f"<table:table-row>{''.join(map(_open_document_cell, row or ['']))}</table:table-row>"
            for row in rows
        )
        + f"{further_rows}</table:table>"
        for title, rows in sheets.items()
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{body}</office:document-content>",
    }


PARTS = {".xlsx": excel_parts, ".ods": open_document_parts}


def write_workbook(path, sheets, **further):
    """`sheets` may be the rows of the only one."""
    titled = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
    path.write_bytes(zipped(PARTS[path.suffix](titled, **further)))
    return path
