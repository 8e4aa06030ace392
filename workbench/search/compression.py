"""A greedy search for the code table that describes the baskets in the fewest bits.

Like Slim, it adds unions of codes that are used together, and prunes the sets that stop paying.
Slim estimates every union afresh after each one that it adds. This search does so once a round,
and in a round it adds every union whose true gain clears a bar, which falls from round to round.
"""

from collections.abc import Generator, Iterator

import numpy as np

from workbench.arrays import Array
from workbench.kernels.covers import ABSENT
from workbench.search.code_table import Compressor, toggles
from workbench.threads import drive

_BAR_FALL = 0.7  # Each round's bar, as a share of the last one's.
_LEEWAY = 0.5  # Estimates are rough, so a union is tried if its estimate is this share of the bar.
_LOW_BAR = 6.0  # From here the bar drops to `_NO_GAIN`.
_NO_GAIN = 1e-4  # More bits than rounding can account for.
_LAST_ROUNDS = 10  # The most rounds at that bar. A few huge baskets would otherwise take thousands.
_RECHECK_AT = 0.9  # A set is tried for removal again when its usage has fallen to this share.
_SPARE_ROOM = 10  # Places for sets on the way, besides twice `top`.
_TRIED_PER_PLACE = 4  # Unions in a round, for each set or place in the table.
_MORE_TRIED = 2_000  # Unions in a round besides those, if the table has no bound.
_QUICK_WORK = 1_000_000_000  # Some seconds' worth. Past it, a table that fits is built only once.


def compress(table: Compressor, top: int | None, threads: int) -> Array:
    """Fill the table, with `top` sets at most. Returns the bits that each of its sets saves."""
    search = _Search(table, top, threads)
    drive([search.run()], "Compressing", lambda: search.progress)
    return search.savings


class _Search:
    """Its methods yield wherever the search may be stopped."""

    def __init__(self, table: Compressor, top: int | None, threads: int) -> None:
        self.table, self.top, self.threads = table, top, threads
        self.progress, self.savings = 0.0, np.empty(0)
        self._known_gains: dict[tuple[int, int, int], float] = {}

    def run(self) -> Iterator[None]:
        # A long set is built from shorter ones, which need room in the table on the way.
        room = None if self.top is None else 2 * self.top + _SPARE_ROOM
        yield from self._descend(_BAR_FALL * self._highest_estimate(), room)
        # Early choices shape the late ones. Building again on the strongest sets mends some.
        n_sets = len(self.table.sets)
        is_overfull = self.top is not None and n_sets > self.top
        if is_overfull or self.table.work < _QUICK_WORK:
            weakest = yield from self._trim(self.top if is_overfull else n_sets // 4)
            self._known_gains.clear()
            yield from self._descend(weakest, self.top)
        yield from self._finish()

    def _descend(self, first_bar: float, room: int | None) -> Iterator[None]:
        """Lower the bar until nothing gains, or until what gains would find no room."""
        bars = [*_falling_bars(first_bar), *[_NO_GAIN] * _LAST_ROUNDS]
        for number, bar in enumerate(bars):
            self.progress, n_codes = number / len(bars), len(self.table.codes)
            yield from self._add_unions(bar, room)
            yield from self._prune()
            weakest = yield from self._trim(room)
            if bar < weakest * _LEEWAY or (bar == _NO_GAIN and len(self.table.codes) == n_codes):
                return

    def _highest_estimate(self) -> float:
        # A high floor leaves out the rare items, and with them most of the pairs.
        floor = float(self.table.db.item_counts.max())
        while not len(best := self.table.best_unions(1, floor, self.threads)):
            if floor < 1:
                return 0.0
            floor /= 4
        return float(best["estimate"][0])

    def _add_unions(self, bar: float, room: int | None) -> Iterator[None]:
        n_wanted = _MORE_TRIED + _TRIED_PER_PLACE * len(self.table.sets)
        unions = self.table.best_unions(n_wanted, bar * _LEEWAY, self.threads)
        # A union that fell short is tried again once the bar is lower, or its parts' use changes.
        known = [self._known_gains.get(key, np.inf) for key in _keys(unions)]
        unions = unions[np.array(known) > bar]
        if room is not None:
            unions = unions[: _TRIED_PER_PLACE * room]
        yield from self.table.try_changes(unions, bar)
        self._known_gains.update(zip(_keys(unions), unions["gain"].tolist(), strict=True))

    def _prune(self) -> Iterator[None]:
        """Remove the sets that no longer pay, of those that lost usage since their last trial."""
        sets = self.table.sets
        codes = self.table.codes[sets]
        doubted = codes["usage"] < codes["usage_when_tried"] * _RECHECK_AT
        least_used_first = sets[doubted][np.argsort(codes["usage"][doubted], kind="stable")]
        yield from self.table.try_changes(toggles(least_used_first), -_NO_GAIN)

    def _trim(self, room: int | None) -> Generator[None, None, float]:
        """Remove the weakest sets past `room`. Returns the most that one of them saved, or 0."""
        sets, weakest = self.table.sets, 0.0
        if room is None or len(sets) <= room:
            return weakest
        yield from self._measure_savings()
        savings = self.savings
        while len(sets) > room:
            rows = np.argsort(savings, kind="stable")[: len(sets) - room]
            weakest = float(savings[rows[-1]])
            # A set stays for now if the removal of others makes it save more.
            doomed = toggles(sets[rows])
            yield from self.table.try_changes(doomed, -weakest - _NO_GAIN)
            savings[rows] = -doomed["gain"]
            stays = self.table.codes["place"][sets] != ABSENT
            sets, savings = sets[stays], savings[stays]
        return weakest

    def _finish(self) -> Iterator[None]:
        """Prune until every set saves something."""
        while True:
            yield from self._measure_savings()
            useless = self.table.sets[self.savings < _NO_GAIN]
            if not len(useless):
                return
            yield from self.table.try_changes(toggles(useless), -_NO_GAIN)

    def _measure_savings(self) -> Iterator[None]:
        changes = toggles(self.table.sets)
        yield from self.table.try_changes(changes, np.inf)
        self.savings = -changes["gain"]


def _falling_bars(bar: float) -> Iterator[float]:
    while bar > _LOW_BAR:
        yield bar
        bar *= _BAR_FALL


def _keys(unions: Array) -> list[tuple[int, int, int]]:
    return unions[["first", "second", "together"]].tolist()
