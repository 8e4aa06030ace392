"""Sets the tables of one notebook's runs side by side, for the index."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.article.table_formats import for_reading
from workbench.article.table_html import to_html
from workbench.batch.gathering import SavedTable, stacked
from workbench.batch.jobs import Job
from workbench.batch.manifests import Manifest

_MOST_ROWS = 200
_MOST_VALUES = 12


class Values(NamedTuple):
    """A column of a one-row table, with its text in each run, by the run's name."""

    heading: str
    numeric: bool
    texts: dict[str, str]


class Sweep(NamedTuple):
    """The parameters that vary, the values of one-row tables, and other tables as HTML by name.

    `saved` has each table's files, one for each run.
    """

    varying: list[str]
    values: list[Values]
    tables: dict[str, str]
    saved: list[list[SavedTable]]


def compare_runs(jobs: Sequence[Job], finished: Sequence[Manifest], out: Path) -> Sweep:
    by_name = defaultdict(list)
    for run in finished:
        for record in run["tables"]:
            table = SavedTable(out / run["name"], run, record)
            if table.is_unchanged():
                by_name[record["file"].removesuffix(".csv")].append(table)
    sweep = Sweep(varying([job.parameters for job in jobs]), [], {}, list(by_name.values()))
    for name, tables in by_name.items():
        fits = len(sweep.values) + len(tables[0].record["kinds"]) <= _MOST_VALUES
        if fits and all(table.record["rows"] == 1 for table in tables):
            taken = {*sweep.varying, *(values.heading for values in sweep.values)}
            sweep.values.extend(_values(name, tables, taken))
        else:
            sweep.tables[name] = _stacked_html(tables, sweep.varying)
    return sweep


def varying(settings: Sequence[Mapping[str, object]]) -> list[str]:
    """The parameters whose value is not the same in all runs."""
    names = dict.fromkeys(name for setting in settings for name in setting)
    return [name for name in names if len({repr(setting.get(name)) for setting in settings}) > 1]


def _values(table_name: str, tables: Sequence[SavedTable], taken: set[str]) -> list[Values]:
    record = tables[0].record
    runs, *columns = stacked(tables, parameters=[])
    readable = for_reading(columns, record.get("formats"), record.get("headings"))
    return [
        Values(
            heading=f"{heading} ({table_name})" if heading in taken else heading,
            numeric=numeric,
            texts=dict(zip(runs.cells, texts, strict=True)),
        )
        for heading, texts, numeric in readable
    ]


def _stacked_html(tables: Sequence[SavedTable], parameters: Sequence[str]) -> str:
    rows_each = max(1, _MOST_ROWS // len(tables))
    columns = stacked(tables, parameters, rows_each)
    if parameters:
        del columns[0]  # The run's name would only repeat them.
    is_cut = any(table.record["rows"] > rows_each for table in tables)
    caption = f"The first {rows_each:,} of each run's rows." if is_cut else ""
    record = tables[0].record
    return to_html(for_reading(columns, record.get("formats"), record.get("headings")), caption)
