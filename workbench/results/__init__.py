"""What a miner returns: itemsets and rules, to show, measure, compare and save."""

from workbench.results.itemsets import Itemsets
from workbench.results.result import Result
from workbench.results.rules import Rules

__all__ = ["Itemsets", "Result", "Rules"]
