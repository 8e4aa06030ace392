"""A saved table within a page: its first rows as HTML, and all of them as data for tables.js."""

import json
from pathlib import Path

from workbench.article import table_csv
from workbench.article.run_records import TableRecord
from workbench.article.table_formats import for_reading, rows_note
from workbench.article.table_html import anchor, to_html

# More would make a page too large to mail. A table's CSV file has every row.
MOST_ROWS = 50_000


def saved_table_html(folder: Path, table: TableRecord) -> str:
    n_shown = table.get("rows_shown", table["rows"])
    ranked = table.get("ranked", False)
    written = table_csv.read_as_written(folder / table["file"], max(n_shown, MOST_ROWS))
    values = table_csv.parsed(written, table["kinds"])
    columns = for_reading(values, table.get("formats"), table.get("headings"))
    name = table["file"].removesuffix(".csv")
    data = {
        "file": table["file"],
        "rowCount": table["rows"],
        "ranked": ranked,
        "rowPrefix": anchor(name, 0).removesuffix("1"),
        "columns": [
            {
                "heading": table_csv.guarded(column.heading),
                "numeric": column.numeric,
                "texts": column.texts,
                # What a download holds, where that is not what is shown: all digits, no formula.
                "saved": None if saved.cells == column.texts else saved.cells,
            }
            for column, saved in zip(columns, written, strict=True)
        ],
    }
    # With no "<", a label cannot end the script element.
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    first_rows = [column._replace(texts=column.texts[:n_shown]) for column in columns]
    note = rows_note(n_shown, table["rows"], ranked)
    html = to_html(first_rows, table["caption"], note, name)
    return f'{html}\n<script type="application/json">{packed}</script>'
