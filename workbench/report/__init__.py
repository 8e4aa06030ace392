"""The analysis behind `workbench report`: a short list of patterns that can be trusted."""

from workbench.report.analysis import Analysis, analyse
from workbench.report.avoidance import avoiding_pairs
from workbench.report.groups import linked_pairs, strongest_groups
from workbench.report.rule_selection import best_rules

__all__ = [
    "Analysis",
    "analyse",
    "avoiding_pairs",
    "best_rules",
    "linked_pairs",
    "strongest_groups",
]
