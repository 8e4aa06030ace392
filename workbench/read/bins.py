"""Cuts a column of numbers into ranges with readable names."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral

import numpy as np

from workbench.arrays import Array
from workbench.load_options import Bins

DEFAULT_BINS = 4
# A rating from 1 to 5 reads better as it is than in bins.
_FEW_VALUES = 5


def name_bins(numbers: Array, counts: Array, bins: Bins | None, binning: str | None) -> list[str]:
    """The name of the bin of each number. `numbers` rise, and `counts` says how often each occurs.

    `bins` is a count, a list of edges, or None for the default.
    """
    if bins is not None and not isinstance(bins, Integral):
        edges = _edges(bins)
        names = _edge_names(edges)
        return [names[at] for at in np.searchsorted(edges, numbers, side="right")]
    if isinstance(bins, bool) or (bins is not None and int(bins) < 1):
        raise _bad_bins(bins)
    n_bins = DEFAULT_BINS if bins is None else int(bins)
    most_left_alone = 1 if binning == "width" else n_bins
    if len(numbers) <= (_FEW_VALUES if bins is None else most_left_alone):
        return _texts(numbers)
    cuts = _width_cuts(numbers, n_bins) if binning == "width" else _quantile_cuts(counts, n_bins)
    spans = list(pairwise([0, *cuts, len(numbers)]))
    ends = _texts([numbers[at] for start, stop in spans for at in (start, stop - 1)])
    ranges = [a if a == b else f"{a} to {b}" for a, b in zip(ends[::2], ends[1::2], strict=True)]
    return [name for name, (a, b) in zip(ranges, spans, strict=True) for _ in range(a, b)]


def _quantile_cuts(counts: Array, n_bins: int) -> list[int]:
    """Where each bin but the first starts. Equal numbers always share a bin.

    A number that fills a bin by itself, as 0 does in a skewed column, shares it with no other.
    """
    below = np.append(0, np.cumsum(counts))
    targets = np.arange(1, n_bins) * below[-1] / n_bins
    after = np.searchsorted(below, targets)
    nearest = after - (targets - below[after - 1] < below[after] - targets)
    heavy = np.flatnonzero(counts * n_bins >= below[-1])
    wanted = {*heavy.tolist(), *(heavy + 1).tolist()}
    edges = sorted({0, len(counts), *nearest.tolist(), *wanted})

    def worth(at: int) -> tuple[bool, float]:
        return edges[at] in wanted, below[edges[at + 1]] - below[edges[at - 1]]

    while len(edges) - 1 > n_bins:
        del edges[min(range(1, len(edges) - 1), key=worth)]
    return edges[1:-1]


def _width_cuts(numbers: Array, n_bins: int) -> list[int]:
    finite = numbers[np.isfinite(numbers)]
    if len(finite) < 2:
        return []
    shares = (np.clip(numbers, finite[0], finite[-1]) - finite[0]) / (finite[-1] - finite[0])
    # Rounding first puts a number that is on an edge, such as 0.3, into the bin that starts there.
    bin_of = np.minimum(np.floor(np.round(shares * n_bins, 9)), n_bins - 1)
    return (np.flatnonzero(np.diff(bin_of)) + 1).tolist()


def _edges(bins: Bins) -> Array:
    try:
        edges = np.array(list(bins) if isinstance(bins, Iterable) else bins, np.float64)
    except (TypeError, ValueError):
        raise _bad_bins(bins) from None
    if isinstance(bins, str) or edges.ndim != 1 or not np.all(np.diff(edges) > 0):
        raise _bad_bins(bins)
    if not np.isfinite(edges).any():
        raise _bad_bins(bins)
    return edges[np.isfinite(edges)]


def _edge_names(edges: Array) -> list[str]:
    texts = _texts(edges)
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    return [f"under {texts[0]}", *between, f"{texts[-1]} or more"]


def _texts(numbers: Sequence[float] | Array) -> list[str]:
    """The numbers in full if that is short, else to as few digits as keep them apart."""
    exact = [
        str(int(n)) if float(n).is_integer() and abs(n) < 1e16 else f"{n:.15g}" for n in numbers
    ]
    if all(len(text) <= 12 or "." not in text for text in exact):
        return exact
    roundings = ([f"{n:.{digits}g}" for n in numbers] for digits in range(6, 18))
    return next(texts for texts in roundings if len(set(texts)) == len(set(numbers)))


def _bad_bins(bins: object) -> ValueError:
    return ValueError(
        f"bins must be a count of 1 or more, or a list of rising edges, not {bins!r}."
    )
