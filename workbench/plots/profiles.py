"""How the number of patterns grows as a threshold falls."""

from typing import Any

from workbench.plots.parts import blank
from workbench.plots.style import BLUE, Plot, label_axes, new_figure, set_scale


def profile_curve(profile: Any) -> Plot:
    """The curve of `wb.profile`. The threshold gets looser to the right."""
    frame = profile.to_frame()
    frame = frame[frame["patterns"] > 0]
    if not len(frame):
        return blank("No threshold gives a pattern.")
    by_level = "level" in frame
    if by_level:
        frame = frame[frame["level"] < float("inf")]
    figure, axes = new_figure(height=3.6)
    thresholds = frame["level" if by_level else "min_count"]
    axes.plot(
        thresholds, frame["patterns"], color=BLUE, marker="o" if len(frame) < 60 else "", ms=4
    )
    for axis in (axes.xaxis, axes.yaxis):
        set_scale(axes, axis, "log")
    axes.invert_xaxis()
    threshold = "Level" if by_level else "Least number of baskets (min_count)"
    label_axes(axes, "Patterns at each threshold", threshold, "Patterns")
    return figure
