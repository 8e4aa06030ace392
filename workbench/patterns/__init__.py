"""Results: itemsets and rules."""

from workbench.patterns.itemsets import Itemsets
from workbench.patterns.result import Origin, Result, Rows
from workbench.patterns.rules import Rules
from workbench.patterns.sets import Sets

__all__ = ["Itemsets", "Origin", "Result", "Rows", "Rules", "Sets"]
