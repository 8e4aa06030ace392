"""Every measure, by name."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.errors import did_you_mean
from workbench.measures import contingency, corrections, evidence, from_baskets
from workbench.measures.chance import Chance
from workbench.measures.contingency import Tables
from workbench.measures.evidence import Evidence
from workbench.measures.quotients import quotient
from workbench.measures.strata import Strata, Within, checked_within
from workbench.patterns import RULE_COUNTS, Patterns


class Measure(NamedTuple):
    """How to compute a measure for rules and, where they apply, for itemsets and in strata."""

    of_rules: Callable[[Tables], Array]
    of_itemsets: Callable[[Evidence], Array] | None = None
    in_strata: Callable[[Patterns, Chance], Array] | None = None


def _symmetric(formula: Callable[[Tables], Array]) -> Measure:
    """A measure that treats both sides alike, and so applies to an itemset of two items."""
    return Measure(formula, lambda e: e.of_pairs(formula))


_LIFT = Measure(lambda t: quotient([t.n, t.both], [t.left, t.right]), evidence.lift)

MEASURES = {
    "support": Measure(lambda t: quotient([t.both], [t.n]), lambda e: quotient([e.count], [e.n])),
    "antecedent_support": Measure(lambda t: quotient([t.left], [t.n])),
    "consequent_support": Measure(lambda t: quotient([t.right], [t.n])),
    "confidence": Measure(lambda t: quotient([t.both], [t.left])),
    "lift": _LIFT,
    "adjusted_lift": _LIFT._replace(in_strata=from_baskets.adjusted_lift),
    "expected_count": Measure(
        lambda t: quotient([t.left, t.right], [t.n]),
        evidence.expected_count,
        from_baskets.expected_count,
    ),
    "leverage": Measure(lambda t: quotient([t.excess], [t.n, t.n]), evidence.leverage),
    "conviction": Measure(lambda t: quotient([t.left, t.n - t.right], [t.n, t.only_left])),
    "certainty": Measure(lambda t: quotient([t.excess], [t.left, t.n - t.right])),
    "zhangs_metric": Measure(contingency.zhangs_metric),
    # The share of baskets with no missing value in the rule: a basket never has one.
    "representativity": Measure(lambda t: np.ones(len(t.both))),
    "jaccard": Measure(
        lambda t: quotient([t.both], [t.both + t.violations]),
        lambda e: quotient([e.count], [e.count + e.violations]),
    ),
    "all_confidence": Measure(
        lambda t: quotient([t.both], [np.maximum(t.left, t.right)]),
        lambda e: quotient([e.count], [evidence.commonest_count(e)]),
    ),
    "kulczynski": _symmetric(lambda t: quotient([t.both, t.left + t.right], [2, t.left, t.right])),
    "cosine": _symmetric(lambda t: np.sqrt(quotient([t.both, t.both], [t.left, t.right]))),
    "odds_ratio": _symmetric(lambda t: quotient([t.both, t.neither], [t.only_left, t.only_right])),
    "correlation": _symmetric(contingency.correlation),
    "chi_squared": Measure(contingency.chi_squared, evidence.chi_squared),
    "strength": Measure(contingency.strength, evidence.strength),
    "violation_rate": Measure(
        lambda t: quotient([t.violations], [t.n]), lambda e: quotient([e.violations], [e.n])
    ),
    "violation_ratio": Measure(
        lambda t: quotient([t.n, t.violations], [t.expected_violations]), evidence.violation_ratio
    ),
    "agreement_ratio": Measure(
        lambda t: quotient([t.n, t.n - t.violations], [t.n**2 - t.expected_violations]),
        evidence.agreement_ratio,
    ),
    "p_value": Measure(
        lambda t: np.exp(contingency.log_p_value(t)),
        lambda e: np.exp(evidence.log_p_value(e)),
        lambda result, chance: np.exp(from_baskets.log_p_value(result, chance)),
    ),
}
_LOG_P = Measure(contingency.log_p_value, evidence.log_p_value, from_baskets.log_p_value)
# These need more of the baskets than their counts.
FROM_BASKETS = {"value": from_baskets.value}
# These depend on the whole search, and not on one pattern's counts alone.
CORRECTIONS = {
    "p_bonferroni": corrections.bonferroni,
    "p_holm": corrections.holm,
    "p_benjamini_hochberg": corrections.benjamini_hochberg,
}
SYNONYMS = {
    "interest": "lift",
    "implication_strength": "conviction",
    "collective_strength": "strength",
    "phi": "correlation",
}


def rule_measure(name: str, n: int, both: ArrayLike, left: ArrayLike, right: ArrayLike) -> Array:
    """A measure of rules from their counts: of all baskets, of both sides, and of each side.

    >>> rule_measure("conviction", 8, [2, 4], [4, 4], [2, 6]).tolist()
    [1.5, inf]
    """
    name = known_name(name)
    if name not in MEASURES:
        raise ValueError(f"{name} depends on the whole result: add it with with_measures().")
    return MEASURES[name].of_rules(contingency.tables(n, both, left, right))


def measure(result: Patterns, name: str, within: Within = None) -> Array:
    """A measure of each row of a result, whether of itemsets or of rules.

    `within` names the strata for the p-values, `expected_count` and `adjusted_lift`. It defaults to
    the `within` that the result was mined with; an empty list means no strata.
    """
    name = known_name(name)
    if within is None:
        within = result.parameters.get("within")
    if name in FROM_BASKETS:
        return FROM_BASKETS[name](result)
    if name in CORRECTIONS:
        return corrections.corrected(CORRECTIONS[name], result, _apply(_LOG_P, result, within))
    if "itemset" in result.sides and not MEASURES[name].of_itemsets:
        choices = [other for other, each in MEASURES.items() if each.of_itemsets]
        choices += [*CORRECTIONS, *FROM_BASKETS]
        raise ValueError(f"{name} applies only to rules. Itemsets take {', '.join(choices)}.")
    return _apply(MEASURES[name], result, within)


def _apply(formulas: Measure, result: Patterns, within: Within) -> Array:
    db = result.catalogue
    if formulas.in_strata and checked_within(db, within):
        strata = Strata.of(db, within)
        return formulas.in_strata(result, Chance(db, strata))
    if formulas.of_itemsets and "itemset" in result.sides:
        return formulas.of_itemsets(Evidence(result))
    counts = (result.columns[name] for name in RULE_COUNTS)
    return formulas.of_rules(contingency.tables(len(db), *counts))


def known_name(given: str) -> str:
    """The table's name for a measure, given any synonym in any letter case."""
    name = str(given).strip().lower().replace(" ", "_").replace("-", "_")
    name = SYNONYMS.get(name, name)
    choices = [*MEASURES, *CORRECTIONS, *FROM_BASKETS]
    if name not in choices:
        raise ValueError(
            f"No measure is called {given!r}.{did_you_mean(given, choices)} "
            f"The measures are {', '.join(choices)}."
        )
    return name
