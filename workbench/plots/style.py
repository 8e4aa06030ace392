"""The one look of every figure. It is set on each figure, and leaves `rcParams` alone."""

from io import BytesIO
from typing import Any
from unicodedata import east_asian_width

from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from workbench.plots.fonts import add_fallback_fonts

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#1F2933", "#6B7580", "#E3E7EB"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)
MARKERS = ("o", "s", "^", "D", "v", "P")
SEQUENTIAL = "viridis"
DIVERGING = LinearSegmentedColormap.from_list("workbench", [RED, "#F7F7F7", BLUE])


class Plot(Figure):
    """A figure that shows itself in a notebook, and that pyplot does not keep alive."""

    def draw(self, renderer: RendererBase) -> None:
        add_fallback_fonts(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return self.to_png()

    def to_png(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure(
    width: float = 7.5, height: float = 4.2, rows: int = 1, columns: int = 1, **shared: Any
) -> tuple[Plot, Any]:
    """A styled figure, sized in inches, and its axes. `shared` goes to `Figure.subplots`."""
    figure = Plot(figsize=(width, height), dpi=120, facecolor="white", layout="constrained")
    axes = figure.subplots(rows, columns, **shared)
    for each in figure.axes:
        each.set_prop_cycle(cycler(color=COLOURS))
        each.set_facecolor("white")
        each.set_axisbelow(True)
        each.spines[["top", "right"]].set_visible(False)
        each.spines[["left", "bottom"]].set_color(GREY)
        each.tick_params(which="both", color=GREY, labelcolor=INK, labelsize=9)
        each.grid(axis="y", color=FAINT, linewidth=0.8)
    return figure, axes


def label_axes(axes: Axes, title: str = "", x: str = "", y: str = "") -> None:
    """Set the title and the axis labels. Pass users' text through `as_text` first."""
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold", color=INK)
    axes.set_xlabel(x, fontsize=10, color=INK)
    axes.set_ylabel(y, fontsize=10, color=INK)


def text_width(text: str) -> int:
    """The length of a text, in which a Chinese, Japanese or Korean letter counts double."""
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in text)


def shortened(text: str, width: int) -> str:
    """Text cut in the middle, since labels often differ only at the end, as in `column=value`."""
    if text_width(text) <= width:
        return text
    length = width * len(text) // text_width(text)
    tail = length // 3
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


def as_text(label: object, width: int | None = None) -> str:
    r"""A label in the form that Matplotlib draws literally, cut to `width` characters if given.

    Use it for every tick, title, annotation and legend entry that holds users' text.

    >>> as_text("$5 off$")
    '\\$5 off\\$'
    """
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    text = text if width is None else shortened(text, width)
    # A legend skips a label that starts with an underscore, unless a zero-width space leads.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def set_scale(axes: Axes, axis: Axis, scale: str, steps: tuple[int, ...] = (1, 2, 5)) -> None:
    name = "x" if axis is axes.xaxis else "y"
    if scale == "share":
        axes.set(**{f"{name}lim": (-0.03, 1.03)})
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    elif scale == "log":
        axes.set(**{f"{name}scale": "log"})
        low, high = sorted(axis.get_view_interval())
        axis.set_major_locator(LogLocator(subs=steps if high < 300 * low else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
    elif scale != "linear":
        raise ValueError(f"A scale is 'linear', 'log' or 'share', not {scale!r}.")
