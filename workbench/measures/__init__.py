"""Interest measures of rules and itemsets, each computed from integer counts."""

from workbench.measures.by_name import CORRECTIONS, MEASURES, measure, rule_measure
from workbench.measures.chance import chance_test
from workbench.measures.contingency import fisher_p
from workbench.measures.corrections import search_space
from workbench.measures.strata import Strata, Within, checked_within

__all__ = [
    "CORRECTIONS",
    "MEASURES",
    "Strata",
    "Within",
    "chance_test",
    "checked_within",
    "fisher_p",
    "measure",
    "rule_measure",
    "search_space",
]
