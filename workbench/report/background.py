"""What makes items meet or part without any tie between them: basket size, and table columns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.measures import fisher_p
from workbench.patterns import Sets
from workbench.transactions import Transactions

ITEMS_PAIRED = 400
_LEAST_VARYING = 20
_LEAST_ROWS_PER_VALUE = 5
_FITTING_ROUNDS = 150
_SIZE_CLASSES_PER_DOUBLING = 4
# The model of basket sizes is rough, and in a large file a rough model is always "significant".
_MARGIN_OVER_SIZE = 1.1
_MOST_PER_ITEM = 3
_MOST_PER_COLUMN_PAIR = 2


class Background:
    def __init__(self, db: Transactions) -> None:
        self.db = db
        parts = [str(label).partition("=") for label in db.labels]
        names = [name if sign else "" for name, sign, _ in parts]
        self.column_names = [name for name, uses in Counter(names).items() if name and uses > 1]
        numbers = {name: number for number, name in enumerate(self.column_names)}
        # For each label such as `age=30`, the number of its column; for any other label, -1.
        self.columns = np.array([numbers.get(name, -1) for name in names], np.int64)

    def commonest_pairs(self, among: Array) -> tuple[Array, Array]:
        """Every pair of the commonest of the given items, and its count."""
        common = among[np.argsort(-self.db.item_counts[among], kind="stable")[:ITEMS_PAIRED]]
        pairs = np.sort(common)[np.column_stack(np.triu_indices(len(common), 1))]
        return pairs, count_sets(self.db, Sets.from_matrix(pairs)).astype(np.int64)

    @cached_property
    def restatements(self) -> list[tuple[int, int]]:
        """Pairs of columns of which the first fixes the second, as a town fixes its country."""
        pairs, both = self.commonest_pairs(np.flatnonzero(self.columns >= 0))
        met, both = pairs[both > 0], both[both > 0]
        partners: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        for (a, b), count in zip(met.tolist(), both.tolist(), strict=True):
            partners[self.columns[a], self.columns[b]].append((a, b, count))
            partners[self.columns[b], self.columns[a]].append((b, a, count))
        paired = np.isin(np.arange(self.db.n_items), pairs)
        unsure = set(self.columns[~paired].tolist())
        found: list[tuple[int, int]] = []
        for (first, second), meetings in partners.items():
            values, fixed, counts = np.array(meetings).T
            # A column that hardly varies is fixed by anything.
            varying = counts.sum() - np.bincount(fixed, counts).max()
            is_fixed = len(set(values)) == len(values) and varying >= _LEAST_VARYING
            is_repeated = counts.sum() >= _LEAST_ROWS_PER_VALUE * len(values)
            is_new = first != second and (second, first) not in found
            if is_fixed and is_repeated and is_new and unsure.isdisjoint([first, second]):
                found.append((int(first), int(second)))
        return found

    def restates(self, codes: Array) -> Array:
        """Whether each row of codes holds values of two columns of which one fixes the other."""
        columns, restates = self.columns[codes], np.zeros(len(codes), np.bool_)
        for first, second in self.restatements:
            restates |= (columns == first).any(axis=1) & (columns == second).any(axis=1)
        return restates

    @cached_property
    def is_unnamed_table(self) -> bool:
        """Whether most baskets have one size and none is larger, as a table's rows would."""
        tally = np.bincount(self._sizes, minlength=1)
        return len(tally) > 1 and 2 * tally[-1] >= len(self.db)

    @cached_property
    def typical_lift(self) -> float:
        """The mean lift of unrelated items: above 1 if baskets vary much in size, else below."""
        sizes = self._sizes.astype(np.float64)
        return float((sizes * (sizes - 1)).mean() / sizes.mean() ** 2) if sizes.any() else 1.0

    def is_beyond_size(self, codes: Array, both: Array, left: Array, p: float) -> Array:
        """Whether each row's last item meets the others more than large baskets explain.

        `both` counts the whole row and `left` all but its last item. Raising the expected count by
        some factor is the same as testing in that many times fewer baskets.
        """
        n, right = len(self.db), self.db.item_counts[codes[:, -1]]
        lift = self._size_lift(codes)
        fewer = np.maximum(n / lift, left + right - both)
        # Fisher's test takes one total at a time, so totals are rounded up to steps of 1%.
        totals = np.minimum(np.ceil(n * 1.01 ** np.ceil(np.log(fewer / n) / np.log(1.01))), n)
        passes = (lift == 1) | (both * n >= _MARGIN_OVER_SIZE * lift * left * right)
        for total in np.unique(totals):
            rows = np.flatnonzero((totals == total) & (lift > 1))
            passes[rows] &= fisher_p(int(total), both[rows], left[rows], right[rows]) <= p
        return passes

    @cached_property
    def _sizes(self) -> Array:
        """How many items each basket holds, apart from values of columns."""
        baskets = Sets(self.db.indptr, self.db.indices)
        if (self.columns < 0).all():
            return baskets.lengths
        return baskets.sum((self.columns < 0)[self.db.indices])

    def _size_lift(self, codes: Array) -> Array:
        if self.typical_lift <= 1:
            return np.ones(len(codes))
        shares, chances, kind_of = self._size_model
        others, last = chances[kind_of[codes[:, :-1]]].prod(axis=1), chances[kind_of[codes[:, -1]]]
        lift = (others * last) @ shares / (others @ shares) / (last @ shares)
        # Among few items a real pattern is itself what makes a basket large, and the model would
        # explain it away. The typical lift is not misled so.
        return lift.round(6).clip(1, self.typical_lift ** (codes.shape[1] - 1))

    @cached_property
    def _size_model(self) -> tuple[Array, Array, Array]:
        """Each size class's share of baskets, each kind of item's chance there, each item's kind.

        The odds are a weight for the item times a weight for the size, scaled in turn until the
        item counts and the basket sizes are both right: independence, given those two.
        """
        steps = np.round(_SIZE_CLASSES_PER_DOUBLING * np.log2(self._sizes + 1))
        _, class_of, baskets = np.unique(steps, return_inverse=True, return_counts=True)
        sizes, shares = np.bincount(class_of, self._sizes) / baskets, baskets / len(self.db)
        counts = np.where(self.columns < 0, self.db.item_counts, 0)
        counts, kind_of, items = np.unique(counts, return_inverse=True, return_counts=True)
        supports = counts / len(self.db)
        odds = np.outer(supports, sizes / (sizes @ shares))
        for _ in range(_FITTING_ROUNDS):
            odds *= sizes / np.maximum(items @ (odds / (1 + odds)), 1e-300)
            odds *= (supports / np.maximum(odds / (1 + odds) @ shares, 1e-300))[:, None]
        chances = odds / (1 + odds)
        # Values of columns are of the kind with count 0, and do not vary with size.
        chances[counts == 0] = 1
        return shares, chances, kind_of


class Variety:
    """Keeps a short list from filling up with one item, one pair or one pair of columns."""

    def __init__(self, background: Background) -> None:
        self._columns = background.columns
        self._uses: Counter[tuple[object, ...]] = Counter()

    def admit(self, codes: Sequence[int]) -> bool:
        """Whether the pattern adds enough. If so, it is counted as listed."""
        columns = sorted({int(self._columns[code]) for code in codes} - {-1})
        quotas: dict[tuple[object, ...], int] = {(code,): _MOST_PER_ITEM for code in codes}
        quotas |= dict.fromkeys(combinations(sorted(codes), 2), 1)
        quotas |= {("columns", *two): _MOST_PER_COLUMN_PAIR for two in combinations(columns, 2)}
        is_new = not all(self._uses[code,] for code in codes)
        if not is_new or any(self._uses[key] >= quota for key, quota in quotas.items()):
            return False
        self._uses.update(quotas.keys())
        return True
