"""What the case study needs besides the miners: its two halves, its tables and one figure."""

import numpy as np
import pandas as pd

from workbench import article
from workbench.plots.style import BLUE, GREY, Plot, label_axes, new_figure, set_scale
from workbench.report.baseline import period_of
from workbench.report.corroboration import halves_by_time
from workbench.transactions import Transactions

_ROWS_SHOWN = 10
_FORMATS = {
    **dict.fromkeys(["lift", "adjusted_lift", "strength"], ".2f"),
    **dict.fromkeys(["support", "support_first", "support_second"], ".2%"),
    "confidence": ".1%",
    "count": ",",
    "p_corrected": ".2g",
    "value": ",.0f",
}
_HEADINGS = {
    "adjusted_lift": "adjusted lift",
    "antecedent": "because of",
    "p_corrected": "corrected p",
    "support_first": "share in the first",
    "support_second": "share in the second",
}


def earlier_and_later(db: Transactions) -> tuple[Transactions, Transactions, list[str]]:
    """The two halves, and the strata to test within. Without dates, the file's order decides."""
    if period := period_of(db):
        halves = halves_by_time(db, period.column)
        return halves.first, halves.second, ["size:class", period.column]
    middle = len(db) // 2
    return db.take(slice(middle)), db.take(slice(middle, None)), ["size:class"]


def show(table: pd.DataFrame, name: str, caption: str) -> None:
    article.table(table, name, caption, _ROWS_SHOWN, _FORMATS, headings=_HEADINGS)


def earlier_against_later(checked: pd.DataFrame) -> Plot:
    """Each pattern's adjusted lift in both halves, from `evaluate(side_by_side=True)`."""
    figure, axes = new_figure(5.5, 4.5)
    lifts = checked[["adjusted_lift", "adjusted_lift_new"]]
    earlier, later = lifts[(np.isfinite(lifts) & (lifts > 0)).all(axis=1)].to_numpy().T
    axes.scatter(earlier, later, 18, color=BLUE, alpha=0.7, linewidths=0)
    ends = [1, max(2, earlier.max(initial=1), later.max(initial=1))]
    axes.plot(ends, ends, color=GREY, linestyle="--", label="no change")
    for axis in axes.xaxis, axes.yaxis:
        set_scale(axes, axis, "log")
    axes.legend(frameon=False)
    label_axes(axes, "Adjusted lift of each pattern", "In the earlier half", "In the later half")
    return figure
