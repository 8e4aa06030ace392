"""Charts of a sweep: a value from each run against a parameter, with the spread over seeds."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workbench.article.table_formats import for_reading
from workbench.batch.gathering import SavedTable, stacked
from workbench.batch.jobs import ChartChoice, Job
from workbench.batch.parameters import as_typed, is_seed
from workbench.batch.sweep_tables import Sweep

_MOST_LINES = 12
# Values that span this factor get a logarithmic axis.
_WIDE = 30


class Chart(NamedTuple):
    """A picture in base64. Without one, the caption says why."""

    caption: str
    png: str = ""


class _Cell(NamedTuple):
    run: str
    row: str
    number: object


class _Numbers(NamedTuple):
    """A numeric column of one table, in every run."""

    name: str
    heading: str
    format: str
    cells: list[_Cell]

    @property
    def changes(self) -> bool:
        """Whether some row's number differs between runs."""
        rows = {cell.row for cell in self.cells}
        return len({(cell.row, cell.number) for cell in self.cells}) > len(rows)


def draw_charts(jobs: Sequence[Job], sweep: Sweep) -> list[Chart]:
    """The charts that the batch file asks for, or else one of the first value that varies."""
    choice = next((job.chart for job in jobs if any(job.chart)), ChartChoice())
    x = choice.x or next((name for name in sweep.varying if not is_seed(name)), "")
    if not x:
        return []
    short = [tables for tables in sweep.saved if _most_rows(tables) <= _MOST_LINES]
    short.sort(key=lambda tables: _most_rows(tables) > 1)
    columns = [numbers for tables in short for numbers in _numeric_columns(tables)]
    if not choice.y:
        changing = [numbers for numbers in columns if numbers.changes]
        return [_chart(jobs, sweep, x, numbers) for numbers in (changing or columns)[:1]]
    by_name = {numbers.name: numbers for numbers in reversed(columns)}
    known = ", ".join(sorted(by_name)) or "none"
    advice = f"The numbers in tables of up to {_MOST_LINES} rows are: {known}."
    return [
        _chart(jobs, sweep, x, by_name[name])
        if name in by_name
        else Chart(f"No chart of {name!r}. {advice}")
        for name in choice.y
    ]


def _most_rows(tables: Sequence[SavedTable]) -> int:
    return max(table.record["rows"] for table in tables)


def _numeric_columns(tables: Sequence[SavedTable]) -> Iterator[_Numbers]:
    """A row is named by as few of the first columns as tell it from the others of its run."""
    record = tables[0].record
    formats = record.get("formats", {})
    runs, *columns = stacked(tables, parameters=[])
    readable = for_reading(columns, formats, record.get("headings"))
    rows = [""] * len(runs.cells)
    for column, (heading, texts, is_numeric) in zip(columns, readable, strict=True):
        if len(set(zip(runs.cells, rows, strict=True))) < len(rows):
            rows = [
                _joined(row, f"{heading} = {text}") for row, text in zip(rows, texts, strict=True)
            ]
        elif is_numeric:
            cells = list(map(_Cell, runs.cells, rows, column.cells))
            yield _Numbers(column.name, heading, formats.get(column.name, ""), cells)


def _chart(jobs: Sequence[Job], sweep: Sweep, x: str, values: _Numbers) -> Chart:
    import numpy as np
    import pandas as pd
    from matplotlib.ticker import PercentFormatter

    from workbench.plots.curves import curves
    from workbench.plots.style import as_text

    others = [name for name in sweep.varying if name != x and not is_seed(name)]
    settings = {job.name: job.parameters for job in jobs}
    xs = [settings[cell.run].get(x) for cell in values.cells]
    lines = [_joined(_named(settings[cell.run], others), cell.row) for cell in values.cells]
    ys = np.array([cell.number for cell in values.cells], float)
    points = pd.DataFrame({"x": xs, "y": ys, "line": [line or values.heading for line in lines]})
    points = points[np.isfinite(points["y"])]
    if not len(points):
        return Chart(f"No chart of {values.heading}: no run has a finite value.")
    if points["line"].nunique() > _MOST_LINES:
        return Chart(f"No chart of {values.heading}: it would need over {_MOST_LINES} lines.")
    names: Sequence[str] = ()
    if points["x"].dtype.kind not in "if" or not np.isfinite(points["x"]).all():
        texts = [as_typed(xs[row]) for row in points.index]
        points["x"], names = pd.Series(texts).factorize()
    is_wide = points["x"].min() > 0 and points["x"].max() >= _WIDE * points["x"].min()
    figure = curves(points, "x", "y", "line", x_scale="log" if is_wide else "linear")
    axes = figure.axes[0]
    axes.set(xlabel=as_text(x), ylabel=as_text(values.heading))
    figure.legends[0].set_visible(any(lines))
    if len(names):
        axes.set_xticks(range(len(names)), [as_text(name, 24) for name in names])
    elif points["x"].dtype.kind == "i" and not is_wide:
        axes.locator_params("x", integer=True)
    if values.format.endswith("%"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    caption = f"{values.heading} against {x}."
    if points.duplicated(["x", "line"]).any():
        caption += " A point is the mean over the seeds, and the band is their range."
    return Chart(caption, b64encode(figure.to_png()).decode())


def _named(parameters: Mapping[str, object], names: Sequence[str]) -> str:
    return ", ".join(f"{name} = {as_typed(parameters.get(name))}" for name in names)


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
