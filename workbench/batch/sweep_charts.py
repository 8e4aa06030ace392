"""Charts of a sweep: a value from each run against a parameter, with the spread over seeds."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from workbench.batch.jobs import ChartChoice, Job
from workbench.batch.parameters import as_typed, is_seed
from workbench.batch.sweep_tables import Sweep, Values

_MOST_LINES = 12
# Values that span this factor get a logarithmic axis.
_WIDE = 30


class Chart(NamedTuple):
    """A picture in base64. Without one, the caption says why."""

    caption: str
    png: str = ""


def draw_charts(jobs: Sequence[Job], sweep: Sweep) -> list[Chart]:
    """The charts that the batch file asks for, or else one of the first value that varies."""
    choice = next((job.chart for job in jobs if any(job.chart)), ChartChoice())
    x = choice.x or next((name for name in sweep.varying if not is_seed(name)), "")
    if not x:
        return []
    numeric = [values for values in sweep.values if values.numeric]
    if not choice.y:
        changing = [values for values in numeric if len(set(values.cells.values())) > 1]
        return [_chart(jobs, sweep, x, values) for values in (changing or numeric)[:1]]
    by_name = {values.name: values for values in reversed(numeric)}
    known = ", ".join(values.name for values in numeric) or "none"
    return [
        _chart(jobs, sweep, x, by_name[name])
        if name in by_name
        else Chart(f"No chart of {name!r}. The numbers in tables of one row are: {known}.")
        for name in choice.y
    ]


def _chart(jobs: Sequence[Job], sweep: Sweep, x: str, values: Values) -> Chart:
    import numpy as np
    import pandas as pd
    from matplotlib.ticker import PercentFormatter

    from workbench.plots.curves import curves
    from workbench.plots.style import as_text

    others = [name for name in sweep.varying if name != x and not is_seed(name)]
    points = pd.DataFrame(
        {
            "x": [job.parameters.get(x) for job in jobs],
            "y": np.array([values.cells.get(job.name) for job in jobs], float),
            "line": [_settings(job, others) or values.heading for job in jobs],
        }
    )
    points = points[np.isfinite(points["y"])]
    if not len(points):
        return Chart(f"No chart of {values.heading}: no run has a finite value.")
    if points["line"].nunique() > _MOST_LINES:
        return Chart(f"No chart of {values.heading}: it would need over {_MOST_LINES} lines.")
    names: Sequence[str] = ()
    if points["x"].dtype.kind not in "if" or not np.isfinite(points["x"]).all():
        texts = [as_typed(jobs[row].parameters.get(x)) for row in points.index]
        points["x"], names = pd.Series(texts).factorize()
    is_wide = points["x"].min() > 0 and points["x"].max() >= _WIDE * points["x"].min()
    figure = curves(points, "x", "y", "line", x_scale="log" if is_wide else "linear")
    axes = figure.axes[0]
    axes.set(xlabel=as_text(x), ylabel=as_text(values.heading))
    figure.legends[0].set_visible(bool(others))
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


def _settings(job: Job, names: Sequence[str]) -> str:
    return ", ".join(f"{name} = {as_typed(job.parameters.get(name))}" for name in names)
