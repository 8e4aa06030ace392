"""The exact test of independence in a set of 2 × 2 tables (Birch's exact Mantel-Haenszel test).

Given its margins, the number of baskets in which two sides meet is hypergeometric in each stratum.
The p-value is the tail of the sum over strata, which is found by convolution. A far tail would be
lost to rounding, so the odds in every stratum are first multiplied by one factor that centres the
sum on the observed count (exponential tilting), and that factor is divided out at the end.
"""

from math import exp, inf, log, log1p
from typing import NamedTuple

from workbench.arrays import Array
from workbench.kernels.jit import kernel, step

_NEGLIGIBLE = 1e-17  # Beside the likeliest outcome.


class StratumCounts(NamedTuple):
    """Set s occurs in the strata `cells[starts[s]:starts[s + 1], 0]`. Column 1 has its counts."""

    starts: Array
    cells: Array


class Tests(NamedTuple):
    """For each test, its two sides as sets of `StratumCounts`, and how many baskets hold both."""

    left: Array
    right: Array
    both: Array
    n_items: Array
    n_rivals: Array  # Pairs of items whose competition for room would favour the tested outcome.


class Design(NamedTuple):
    """What all tests share."""

    sizes: Array  # The baskets in each stratum.
    room: Array  # For each stratum, the sum over items of p(1 - p).
    log_factorials: Array


class Space(NamedTuple):
    """Working space."""

    tables: Array  # A row for each stratum that can vary: baskets, left, right, and null odds.
    weights: Array  # The distribution of one stratum.
    sums: Array  # Two rows, which take turns to hold the distribution of the sum.


@kernel
def null_moments(
    counts: StratumCounts, tests: Tests, sizes: Array, left_in: Array, moments: Array
) -> None:
    """The mean and variance of each test's count under independence. `left_in` starts at 0."""
    cells = counts.cells
    spread_out = cells[:0]
    for test in range(len(moments)):
        left, right = tests.left[test], tests.right[test]
        if test == 0 or left != tests.left[test - 1]:
            for cell in range(len(spread_out)):
                left_in[spread_out[cell, 0]] = 0
            spread_out = cells[counts.starts[left] : counts.starts[left + 1]]
            for cell in range(len(spread_out)):
                left_in[spread_out[cell, 0]] = spread_out[cell, 1]
        mean = variance = 0.0
        for cell in range(counts.starts[right], counts.starts[right + 1]):
            n, a, b = sizes[cells[cell, 0]], left_in[cells[cell, 0]], cells[cell, 1]
            expected = a * b / n
            mean += expected
            variance += expected * ((n - a) * (n - b) / max(n * (n - 1), 1))
        moments[test, 0] = mean
        moments[test, 1] = variance


@kernel
def stratified_log_tails(
    counts: StratumCounts, tests: Tests, design: Design, avoidance: bool, space: Space, out: Array
) -> None:
    """Each row of `out` gets a test's expected count, and the log of its p-value."""
    for test in range(len(out)):
        n_tables, settled, most = _gather(counts, tests, test, design, avoidance, space.tables)
        # Meeting seldom is the same as one side being often without the other.
        count = most - tests.both[test] if avoidance else tests.both[test]
        mean, log_p = _log_tail(n_tables, count - settled, design.log_factorials, space)
        out[test, 0] = most - settled - mean if avoidance else settled + mean
        out[test, 1] = log_p


@step
def _gather(
    counts: StratumCounts, tests: Tests, test: int, design: Design, avoidance: bool, tables: Array
) -> tuple[int, int, int]:
    """Fill `tables` from the strata that have both sides. For avoidance, one side is negated.

    Returns the number of tables, the count in the strata that leave no choice, and the most
    baskets that could hold both sides.
    """
    cells = counts.cells
    left, left_end = counts.starts[tests.left[test]], counts.starts[tests.left[test] + 1]
    right, right_end = counts.starts[tests.right[test]], counts.starts[tests.right[test] + 1]
    n_tables = settled = most = 0
    while left < left_end and right < right_end:
        stratum, other = cells[left, 0], cells[right, 0]
        if stratum == other:
            n = design.sizes[stratum]
            a = min(cells[left, 1], cells[right, 1])
            b = max(cells[left, 1], cells[right, 1])
            most += a
            is_forced = b == n
            if avoidance:
                b = n - b
            odds = _null_odds(design.room[stratum], tests.n_items[test], tests.n_rivals[test])
            if is_forced or odds == inf:
                settled += min(a, b)
            else:
                table = tables[n_tables]
                table[0], table[1], table[2], table[3] = n, a, b, odds
                n_tables += 1
        left += stratum <= other
        right += other <= stratum
    return n_tables, settled, most


@step
def _null_odds(room: float, n_items: int, n_rivals: int) -> float:
    """The odds ratio that competition for room could explain. docs/measures.md has the reason."""
    if n_rivals == 0:
        return 1.0
    others = room - n_items / 4
    return others / (others - n_rivals) if others > n_rivals + 1e-6 else inf


@step
def _log_tail(
    n_tables: int, count: int, log_factorials: Array, space: Space
) -> tuple[float, float]:
    """The mean of the tables' sum, and the log chance that it is `count` or more."""
    null_mean, variance, null_log_total = _moments(n_tables, 0.0, log_factorials, space)

    # Newton's method, with a step that cannot overshoot: log(variance) rises slower than the tilt.
    tilt = 0.0
    log_total = null_log_total
    gap = count - 0.5 - null_mean
    while gap > 0 and gap * gap > variance + 1 / 16:
        tilt += log1p(gap / max(variance, 1e-12))
        mean, variance, log_total = _moments(n_tables, tilt, log_factorials, space)
        gap = count - 0.5 - mean

    least, chances = _convolve(n_tables, tilt, space)
    if count <= least and tilt == 0:
        return null_mean, 0.0
    tail = 0.0
    decay = exp(-tilt)
    for place in range(len(chances) - 1, max(count - least, 0) - 1, -1):
        tail = tail * decay + chances[place]
    log_p = log(tail) - tilt * max(count, least) + (log_total - null_log_total)
    return null_mean, min(log_p, 0.0)


@step
def _moments(
    n_tables: int, tilt: float, log_factorials: Array, space: Space
) -> tuple[float, float, float]:
    """The mean and variance of the tilted sum, and the log of its total weight."""
    mean = variance = log_total = 0.0
    factor = exp(tilt)
    for row in range(n_tables):
        table, chances = space.tables[row], space.weights
        least, size = _distribution(table, factor, chances)
        above_least = squares = 0.0
        for place in range(1, size):
            above_least += place * chances[place]
            squares += place * place * chances[place]
        mean += least + above_least
        variance += squares - above_least**2

        # An outcome's weight over its chance is the total. Factors common to all tilts are omitted.
        n, a, b = int(table[0]), int(table[1]), int(table[2])
        log_cells = log_factorials[least] + log_factorials[n - a - b + least]
        log_cells += log_factorials[a - least] + log_factorials[b - least]
        log_odds = tilt if table[3] == 1 else tilt + log(table[3])
        log_total += least * log_odds - log_cells - log(chances[0])
    return mean, variance, log_total


@step
def _distribution(table: Array, factor: float, chances: Array) -> tuple[int, int]:
    """Fisher's noncentral hypergeometric distribution, without its negligible ends.

    Returns the least outcome that is kept, and the number of outcomes.
    """
    n, a, b, odds = table[0], table[1], table[2], table[3] * factor
    lowest, highest = max(a + b - n, 0.0), min(a, b)
    rest = n - a - b

    mode, beyond = lowest, highest
    while mode < beyond:
        middle = float(int(mode + beyond) >> 1)
        if odds * (a - middle) * (b - middle) > (middle + 1) * (rest + middle + 1):
            mode = middle + 1
        else:
            beyond = middle

    least, weight = mode, 1.0
    while least > lowest and weight > _NEGLIGIBLE:
        weight *= least * (rest + least) / (odds * (a - least + 1) * (b - least + 1))
        least -= 1

    chances[0] = total = weight
    outcome, size = least, 1
    while outcome < highest and (outcome < mode or weight > _NEGLIGIBLE):
        weight *= odds * (a - outcome) * (b - outcome) / ((outcome + 1) * (rest + outcome + 1))
        chances[size] = weight
        total += weight
        outcome += 1
        size += 1
    scale = 1 / total
    for place in range(size):
        chances[place] *= scale
    return int(least), size


@step
def _convolve(n_tables: int, tilt: float, space: Space) -> tuple[int, Array]:
    """The least outcome of the tilted sum that is not negligible, and the chances from there on."""
    factor = exp(tilt)
    least = 0
    chances = space.sums[0][:1]
    chances[0] = 1.0
    for row in range(n_tables):
        shift, size = _distribution(space.tables[row], factor, space.weights)
        summed = space.sums[(row + 1) & 1][: len(chances) + size - 1]
        for place in range(len(summed)):
            summed[place] = 0.0
        for outcome in range(size):
            weight, shifted = space.weights[outcome], summed[outcome:]
            for place in range(len(chances)):
                shifted[place] += weight * chances[place]

        start, stop = 0, len(summed)
        while summed[start] < _NEGLIGIBLE:
            start += 1
        while summed[stop - 1] < _NEGLIGIBLE:
            stop -= 1
        chances = summed[start:stop]
        least += shift + start
    return least, chances
