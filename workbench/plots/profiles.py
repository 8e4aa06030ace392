"""How the number of patterns grows as a threshold falls."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from workbench.plots.parts import blank
from workbench.plots.style import BLUE, Plot, as_text, label_axes, new_figure, set_scale
from workbench.plots.wrong_input import described

if TYPE_CHECKING:
    from workbench.mine.thresholds import Profile

_MOST_MARKERS = 60
_AXIS_NAMES = {"min_count": "Least number of baskets (min_count)", "level": "Level"}


def profile_curve(profile: Profile) -> Plot:
    """The curve of `wb.profile`. The threshold gets looser to the right."""
    from workbench.mine.thresholds import Profile  # No other plot waits for the miners to load.

    if not isinstance(profile, Profile):
        raise ValueError(
            f"profile_curve takes what wb.profile(db) gives, not {described(profile)}."
        )
    drawn = (profile.patterns > 0) & np.isfinite(profile.thresholds)
    if not drawn.any():
        return blank("No finite threshold gives a pattern.")
    thresholds, patterns = profile.thresholds[drawn], profile.patterns[drawn]
    figure, axes = new_figure(height=3.6)
    marker = "o" if len(thresholds) < _MOST_MARKERS else ""
    axes.plot(thresholds, patterns, color=BLUE, marker=marker, markersize=4)
    set_scale(axes, axes.xaxis, "log" if thresholds.min() > 0 else "linear")
    set_scale(axes, axes.yaxis, "log")
    axes.invert_xaxis()
    name = _AXIS_NAMES.get(profile.argument, as_text(profile.argument))
    label_axes(axes, "Patterns at each threshold", name, "Patterns")
    return figure
