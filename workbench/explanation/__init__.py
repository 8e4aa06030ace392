"""The evidence for one pattern, or the reason why a result lacks it."""

from workbench.explanation.one_pattern import Explanation, explain

__all__ = ["Explanation", "explain"]
