"""Plots of baskets and results, in one style. Each gives a Matplotlib figure."""

from workbench.plots.items import item_frequencies, pair_heatmap
from workbench.plots.lattice import lattice
from workbench.plots.networks import network
from workbench.plots.overlaps import upset
from workbench.plots.profiles import profile_curve
from workbench.plots.scatter import rule_scatter

__all__ = [
    "item_frequencies",
    "lattice",
    "network",
    "pair_heatmap",
    "profile_curve",
    "rule_scatter",
    "upset",
]
