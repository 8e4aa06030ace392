"""Patterns as points, placed and coloured by their measures."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogFormatter, StrMethodFormatter

from workbench.arrays import Array
from workbench.measures import measure
from workbench.plots.parts import blank, colour_bar
from workbench.plots.style import SEQUENTIAL, Plot, as_text, label_axes, new_figure
from workbench.plots.wrong_input import check_result
from workbench.results import Result

_MAX_POINTS = 20_000


def rule_scatter(
    rules: Result, x: str = "support", y: str = "confidence", colour: str = "lift"
) -> Plot:
    """Each rule as a point. Of more than 20,000, an even sample is drawn, and the title says so.

    `x`, `y` and `colour` name measures or columns. With such as apply to them, itemsets work too.
    """
    check_result(rules, "rule_scatter", "wb.rules(db, top=500)")
    if not len(rules):
        return blank(rules.why_empty)
    shown = rules
    if len(rules) > _MAX_POINTS:
        shown = rules.take(np.linspace(0, len(rules) - 1, _MAX_POINTS).round().astype(np.int64))
    across, up, shade = (_values(shown, name) for name in (x, y, colour))
    drawable = np.flatnonzero(np.isfinite(across) & np.isfinite(up) & ~np.isnan(shade))
    if not len(drawable):
        return blank(f"No {rules.noun} has a finite {x} and {y}.")
    # The highest values are drawn last, on top.
    order = drawable[np.argsort(shade[drawable])]
    across, up, shade = across[order], up[order], shade[order]

    figure, axes = new_figure()
    finite = shade[np.isfinite(shade)] if np.isfinite(shade).any() else np.ones(1)
    scale = (LogNorm if _is_wide(finite) else Normalize)(finite.min(), finite.max())
    size = float(np.clip(750 / np.sqrt(len(shade)), 6, 45))
    shade = shade.clip(finite.min(), finite.max())
    points = axes.scatter(across, up, size, shade, cmap=SEQUENTIAL, norm=scale, linewidths=0)
    if _is_wide(across):
        axes.set_xscale("log")
        _plain_numbers(axes.xaxis)
    if _is_wide(up):
        axes.set_yscale("log")
        _plain_numbers(axes.yaxis)
    colour_bar(axes, points, as_text(colour))
    title = f"{len(rules):,} {rules.noun}{'s' if len(rules) > 1 else ''}"
    if len(order) < len(rules):
        title = f"{len(order):,} of {title}"
    if shown is not rules:
        title += " (an even sample)"
    label_axes(axes, title, as_text(x), as_text(y))
    return figure


def _values(result: Result, name: str) -> Array:
    columns = result.numbers()
    if name == "confidence" and "itemset" in result.sides:
        raise ValueError(
            "Itemsets have no confidence. Pass rules, such as wb.rules(result), or name another "
            "measure, such as y='strength'."
        )
    return np.asarray(columns[name] if name in columns else measure(result, name), float)


def _is_wide(values: Array) -> bool:
    """Whether the values need a logarithmic scale."""
    return bool(values.min() > 0 and values.max() > 20 * values.min())


def _plain_numbers(axis: Axis) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(LogFormatter(minor_thresholds=(0, 0)))
