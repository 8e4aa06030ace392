"""The paper's theorems and conjecture put to the test, and the chapter's bounds put to work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations, compress, product

import numpy as np
import pandas as pd

import workbench as wb
from workbench.arrays import offsets
from workbench.generate.streams import check_whole
from workbench.labels import Label, Not
from workbench.measures.derivation import Bounds
from workbench.measures.strength import exact_strength
from workbench.studies.tables import measured
from workbench.transactions import Transactions

RATIOS = ("agreement_ratio", "violation_ratio", "strength")
DERIVED = "odd: strength derived"
ACCEPTED = "even: accepted"
REJECTED = "even: rejected"
UNSETTLED = "even: must be counted"


def weakest_by_length(db: Transactions) -> pd.DataFrame:
    """For each length, the worst of each ratio over all itemsets of a database of few items."""
    sets = [s for length in range(2, db.n_items + 1) for s in combinations(db.labels, length)]
    values = wb.itemsets(sets, db).to_frame(RATIOS)
    worst = values.groupby(values["itemset"].map(len).rename("items")).agg(
        itemsets=("count", "size"),
        least_agreement_ratio=("agreement_ratio", "min"),
        greatest_violation_ratio=("violation_ratio", "max"),
        least_strength=("strength", "min"),
    )
    return worst.rename(columns=lambda name: name.replace("_", " ")).reset_index()


def random_trials(length: int, n_trials: int, n_baskets: int, seed: int) -> pd.DataFrame:
    """Test each statement on random databases of `length` items.

    `applies` counts the databases that meet a statement's premise, and `fails` those of them that
    break its conclusion. Every ratio is correctly rounded, so rounding cannot invent a failure.
    """
    check_whole(3, 8, length=length)
    check_whole(1, n_trials=n_trials, n_baskets=n_baskets)
    db = _side_by_side(length, n_trials, n_baskets, seed)
    groups = np.arange(db.n_items).reshape(n_trials, length).tolist()
    whole = measured(db, groups, *RATIOS)
    negated = [[Not(item) for item in group] for group in groups]
    mirror = measured(db, negated, "strength")
    all_pairs = [pair for group in groups for pair in combinations(group, 2)]
    pairs = measured(db, all_pairs, *RATIOS)
    agreement, violation, strength = (pairs[r].to_numpy().reshape(n_trials, -1) for r in RATIOS)
    statements = {
        "Theorem 1": (whole["strength"].notna(), mirror["strength"] == whole["strength"]),
        "Theorem 2": (agreement.min(1) > 1, whole["agreement_ratio"] >= agreement.min(1)),
        "Theorem 3": (violation.max(1) < 1, whole["violation_ratio"] <= violation.max(1)),
        "Conjecture": (strength.min(1) > 1, whole["strength"] >= strength.min(1)),
    }
    rows = [
        (name, length, premise.sum(), (premise & ~conclusion).sum())
        for name, (premise, conclusion) in statements.items()
    ]
    return pd.DataFrame(rows, columns=["statement", "items", "applies", "fails"])


def _side_by_side(length: int, n_trials: int, n_baskets: int, seed: int) -> Transactions:
    """Many random databases as one, each on items of its own."""
    rng = np.random.default_rng([seed, length])
    kinds = np.array(list(product([False, True], repeat=length)))
    # The premises ask for related items, so baskets in which the items mostly agree are favoured.
    weights = 0.5 ** np.minimum(kinds.sum(1), (~kinds).sum(1))
    drawn = [rng.choice(kinds, n_baskets, p=shares) for shares in rng.dirichlet(weights, n_trials)]
    present = np.hstack(drawn)
    return Transactions(offsets(present.sum(1)), np.nonzero(present)[1], range(n_trials * length))


def levels_for(db: Transactions, sizes: Sequence[int]) -> list[float]:
    """The levels at which one pass gives as many itemsets as it can, up to each size.

    Where even the highest level gives more than a size, there is none for it.
    """
    curve = wb.profile(db, "collective", verify=False, limit=max(sizes))
    thresholds = map(curve.threshold_for, sizes)
    return list(dict.fromkeys(each["level"] for each in thresholds if "level" in each))


def settle(db: Transactions, level: float) -> pd.DataFrame:
    """What the counts of its proper subsets say of each one-pass candidate of 3 or more items.

    `low` and `high` bound its strength, and `strength` is the true value, for checking.
    """
    candidates = wb.itemsets(wb.collective(db, level=level, verify=False), db).to_frame("strength")
    count = dict(zip(candidates["itemset"], candidates["count"].tolist(), strict=True))
    count |= {(label,): n for label, n in zip(db.labels, db.item_counts.tolist(), strict=True)}
    count[()] = len(db)
    threshold = Fraction(str(level))
    rows = []
    for itemset, strength in zip(candidates["itemset"], candidates["strength"], strict=True):
        if len(itemset) < 3:
            continue
        low, high = _strength_range(itemset, count)
        if len(itemset) % 2:
            outcome = DERIVED
        elif low >= threshold:
            outcome = ACCEPTED
        else:
            outcome = REJECTED if high < threshold else UNSETTLED
        rows.append((itemset, outcome, float(low), strength, float(high)))
    return pd.DataFrame(rows, columns=["itemset", "verdict", "low", "strength", "high"])


def _strength_range(
    itemset: Sequence[Label], count: Mapping[tuple[Label, ...], int]
) -> list[Fraction | float]:
    """The least and greatest strength that the counts of the proper subsets allow."""
    length, n = len(itemset), count[()]
    subsets = [tuple(compress(itemset, mask)) for mask in product((0, 1), repeat=length)]
    # Inclusion-exclusion gives the cells of the partition, as if the set's own count were 0.
    cells = np.array([count[subset] for subset in subsets[:-1]] + [0])
    for axis in range(length):
        halves = cells.reshape(2**axis, 2, -1)
        halves[:, 0] -= halves[:, 1]
    bounds = Bounds(itemset, cells.reshape((2,) * length))
    violations = n - cells[0]
    # With the subsets' counts held, one more basket with all of the set means one more with none
    # of it if its length is even, and one fewer if it is odd.
    slope = 0 if length % 2 else -2
    item_counts = [count[item,] for item in itemset]
    return [
        exact_strength(n, violations + slope * possible_count, item_counts)
        for possible_count in (bounds.lower, bounds.upper)
    ]


def tally(settled: pd.DataFrame) -> dict[str, int]:
    """How many candidates there are, and how many have each verdict."""
    seen = Counter(settled["verdict"])
    outcomes = DERIVED, ACCEPTED, REJECTED, UNSETTLED
    return {"candidates": len(settled)} | {outcome: seen[outcome] for outcome in outcomes}
