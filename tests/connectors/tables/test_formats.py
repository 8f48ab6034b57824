import io
import json
import zipfile
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from weekcast.connectors.tables import official_in, table_from_columns
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

TEXT = "Semaine;Région;Valeur\r\n2024-S01;Île-de-France;12,5\r\n2024-S02;Île-de-France;14\r\n"
ROWS = [["week", "region", "value"], ["2024-W01", "FR-IDF", 12.5], ["2024-W02", "FR-IDF", 14]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FIGURES = {"FR-IDF 2024-W01": 12.5, "FR-IDF 2024-W02": 14}
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return out.getvalue()


def xlsx(sheets, last_row="", after=""):
    def cell(name, value):
        return (
            f'<c r="{name}" t="str"><v>{value}</v></c>'
            if isinstance(value, str)
            else f'<c r="{name}"><v>{value}</v></c>'
        )

    parts, names, links = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        body = "".join(
            f'<row r="{at}">{"".join(cell(f"{c}{at}", v) for c, v in zip("ABCD", row, strict=False) if v != "")}</row>'
            for at, row in enumerate(rows, 1)
        )
        parts[f"xl/worksheets/{number}.xml"] = f"<worksheet><sheetData>{body}{last_row}</sheetData>{after}</worksheet>"
        names += f'<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>'
        links += f'<Relationship Id="s{number}" Type="{RELATIONS}/worksheet" Target="worksheets/{number}.xml"/>'
    main = f'<Relationship Id="w" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    parts["_rels/.rels"] = f"<Relationships>{main}</Relationships>"
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>'
    return zipped(parts | {"xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>"})


def ods(rows, row_attributes="", cell_attributes=""):
    def cell(value):
        typed = f'office:value-type="string" office:string-value="{value}"'
        typed = typed if isinstance(value, str) else f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {typed} {cell_attributes}/>"

    body = "".join(f"<table:table-row {row_attributes}>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f'<office:document-content><table:table table:name="Data">{body}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


PARQUET = as_parquet(
    date=[date(2024, 1, 1), date(2024, 1, 8), date(2024, 1, 15)],
    region=pa.array(["FR-IDF"] * 3).dictionary_encode(),
    value=pa.array([12.5, 14, None], pa.float32()),
    tags=[[1], [], None],
)


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        xlsx({"About": [["Figures of the ministry"]], "Empty": [], "Data": [["A title"], [], *ROWS]}),
        xlsx({"Data": [*ROWS[:2], ["2024-W02", "", 14]]}, after='<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'),
        ods(ROWS),
        PARQUET,
        json.dumps(RECORDS),
        json.dumps({"count": 2, "next": None, "results": RECORDS}, indent=1),
        json.dumps({"features": [{"attributes": record} for record in RECORDS]}),
        json.dumps({heading: [record[heading] for record in RECORDS] for heading in ROWS[0]}),
        "\n".join(map(json.dumps, RECORDS)),
        '[{"date": 1704067200000, "geo": "FR-IDF", "n": 12.5}, {"date": 1704672000000, "geo": "FR-IDF", "n": 14}]',
    ],
    ids=lambda content: str(len(content)) if content[:2] != b"PK" else "workbook",
)
def test_every_format_gives_the_same_figures(read, content):
    assert read(content) == FIGURES


def test_a_sheet_is_chosen_by_name_or_number(read):
    book = xlsx({"Flu": ROWS, "RSV": [ROWS[0], ["2024-W01", "FR", 1]]})
    assert read(book) == FIGURES
    assert read(book, sheet="rsv") == read(book, sheet="2") == {"FR 2024-W01": 1}
    with pytest.raises(WeekcastError, match="no sheet `Covid`, only `Flu`, `RSV`"):
        read(book, sheet="Covid")


def test_valid_utf8_is_never_taken_for_windows_text(read):
    assert set(read("week;age;value\n2024-W01;«x»;412\n2024-W02;≥65;37\n")) == {"«x» 2024-W01", "≥65 2024-W02"}


def test_another_encoding_is_named(read):
    content = "неделя;регион;случаи\n2024-W01;Россия;5\n".encode("cp1251")
    assert read(content, encoding="cp1251") == {"RU 2024-W01": 5}
    for encoding, message in ((None, "--encoding"), ("utf-8", "not text in utf-8"), ("klingon", "no text encoding")):
        with pytest.raises(WeekcastError, match=message):
            read(content, encoding=encoding)


@pytest.mark.parametrize(
    "content", [xlsx({"Data": ROWS}), ods(ROWS), PARQUET, json.dumps(RECORDS).encode()], ids="xopj"
)
def test_a_file_cut_short_is_refused(read, content):
    with pytest.raises(WeekcastError, match="cut short"):
        read(content[:-20])


@pytest.mark.parametrize(
    "content",
    [
        xlsx({"Data": ROWS}, last_row='<row r="900"><c r="XFD900"><v>1</v></c></row>'),
        xlsx({"Data": [["x" * 200_000]]}),
        ods(ROWS, 'table:number-rows-repeated="300000"', 'table:number-columns-repeated="5000"'),
        as_parquet(value=[0] * 20_000),
        as_parquet(value=["x" * 200_000]),
        json.dumps([{str(number): 1} for number in range(200)]),
    ],
    ids=["far cell", "long text", "repeated cells", "rows", "long value", "keys"],
)
def test_the_limits_hold_once_a_file_is_unpacked(read, monkeypatch, content):
    monkeypatch.setattr(limits, "CELLS", 10_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(WeekcastError, match="over the limit"):
        read(content)


def test_columns_in_memory():
    table = table_from_columns(
        {
            "date": np.array(["2024-01-01", "2024-01-08"], "datetime64[ns]"),
            "issued": [datetime.fromisoformat("2024-01-20T12:00:00+00:00"), None],
            "value": pa.array([1.5, 2.0]),
        }
    )
    [series] = official_in(table, Calendar.ISO).series
    assert [(Calendar.ISO.label(week), *rest) for week, *rest in series.figures] == [
        ("2024-W01", 1705752000, 1.5),
        ("2024-W02", None, 2),
    ]
