"""Interest measures of rules and itemsets, each computed from integer counts."""

from workbench.measures.by_name import CORRECTIONS, MEASURES, measure, rule_measure
from workbench.measures.contingency import fisher_p
from workbench.measures.corrections import search_space

__all__ = ["CORRECTIONS", "MEASURES", "fisher_p", "measure", "rule_measure", "search_space"]
