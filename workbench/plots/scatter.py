"""Patterns as points, placed and coloured by their measures."""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogFormatter, StrMethodFormatter

from workbench.arrays import Array
from workbench.measures import measure
from workbench.plots.parts import blank, colour_bar
from workbench.plots.style import SEQUENTIAL, Plot, label_axes, new_figure
from workbench.results import Result

_MAX_POINTS = 20_000


def rule_scatter(
    rules: Result, x: str = "support", y: str = "confidence", colour: str = "lift"
) -> Plot:
    """Each rule as a point. Of more than 20,000, an even sample is drawn, and the title says so."""
    if not len(rules):
        return blank(rules.why_empty)
    rows = np.linspace(0, len(rules) - 1, min(len(rules), _MAX_POINTS)).round().astype(np.int64)
    shown = rules if len(rows) == len(rules) else rules.take(rows)
    held = shown.numbers()
    values = np.array([held[n] if n in held else measure(shown, n) for n in (x, y, colour)], float)
    values = values[:, np.isfinite(values[:2]).all(axis=0) & ~np.isnan(values[2])]
    if not values.size:
        return blank(f"No rule has a finite {x} and {y}.")
    across, up, shade = values[:, np.argsort(values[2])]

    figure, axes = new_figure()
    finite = shade[np.isfinite(shade)] if np.isfinite(shade).any() else np.ones(1)
    scale = (LogNorm if _is_wide(finite) else Normalize)(finite.min(), finite.max())
    size = float(np.clip(1500 / np.sqrt(len(shade)) / 2, 6, 45))
    shade = shade.clip(finite.min(), finite.max())
    points = axes.scatter(across, up, size, shade, cmap=SEQUENTIAL, norm=scale, linewidths=0)
    if _is_wide(across):
        axes.set_xscale("log")
        _plain_numbers(axes.xaxis)
    if _is_wide(up):
        axes.set_yscale("log")
        _plain_numbers(axes.yaxis)
    colour_bar(axes, points, colour)
    title = f"{len(rules):,} {'rule' if rules.family == 'rules' else 'itemset'}"
    title += "s" * (len(rules) > 1)
    if len(shade) < len(rules):
        title = f"{len(shade):,} of {title}" + " (an even sample)" * (shown is not rules)
    label_axes(axes, title, x, y)
    return figure


def _is_wide(values: Array) -> bool:
    return bool(values.min() > 0 and values.max() > 20 * values.min())


def _plain_numbers(axis: Any) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(LogFormatter(minor_thresholds=(0, 0)))
