"""Patterns as flat arrays of item codes: what searches give, and what results hold."""

from workbench.patterns.rows import RULE_COUNTS, Origin, Patterns, Rows
from workbench.patterns.sets import Sets

__all__ = ["RULE_COUNTS", "Origin", "Patterns", "Rows", "Sets"]
