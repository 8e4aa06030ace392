"""Measures that go back to the baskets: those in strata, and a pattern's money."""

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets
from workbench.counting.basket_sums import BasketSums
from workbench.measures.chance import Chance, united
from workbench.measures.strata import local_baskets
from workbench.patterns import Patterns, Sets


def value(result: Patterns) -> Array:
    """Price × quantity of each pattern's own lines, in the baskets that hold the whole pattern."""
    db = local_baskets(result.catalogue, "value")
    if db.values is None:
        raise ValueError(
            "value needs prices, and these baskets have none. "
            "Load them with price= and the name of the column."
        )
    index = BasketSums(db, np.zeros(len(db), np.int32))
    return index.total_values(_whole_patterns(result), db.values)


def expected_count(result: Patterns, chance: Chance) -> Array:
    """The count if a rule's sides, or an itemset's items, were independent in each stratum."""
    if "itemset" not in result.sides:
        return chance.expected_count([result.sides["antecedent"], result.sides["consequent"]])
    expected = np.empty(len(result))
    for rows, matrix in result.sides["itemset"].by_length():
        expected[rows] = chance.expected_count([Sets.from_matrix(c[:, None]) for c in matrix.T])
    return expected


def adjusted_lift(result: Patterns, chance: Chance) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return _counts(result) / expected_count(result, chance)


def log_p_value(result: Patterns, chance: Chance) -> Array:
    """Of a rule's sides, or the greatest among those of each item against the rest of its set."""
    counts = _counts(result)
    if "itemset" not in result.sides:
        return chance.test(result.sides["antecedent"], result.sides["consequent"], counts).log_p
    log_p = np.full(len(result), np.nan)
    for rows, matrix in result.sides["itemset"].by_length():
        length = matrix.shape[1]
        if length < 2:
            continue
        for position in range(length if length > 2 else 1):
            item = Sets.from_matrix(matrix[:, [position]])
            rest = Sets.from_matrix(np.delete(matrix, position, axis=1))
            log_p[rows] = np.fmax(log_p[rows], chance.test(item, rest, counts[rows]).log_p)
    return log_p


def _whole_patterns(result: Patterns) -> Sets:
    sides = result.sides
    return (
        sides["itemset"] if "itemset" in sides else united(sides["antecedent"], sides["consequent"])
    )


def _counts(result: Patterns) -> Array:
    if "count" in result.columns:
        return result.columns["count"]
    return count_sets(result.catalogue, _whole_patterns(result))
