"""The analysis behind `workbench report`: a short list of patterns that can be trusted."""

from workbench.report.analysis import Analysis, analyse
from workbench.report.groups import linked_pairs, strongest_groups

__all__ = ["Analysis", "analyse", "linked_pairs", "strongest_groups"]
