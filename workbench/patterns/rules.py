"""The result of rule mining."""

from workbench.kernels.jit import Array
from workbench.patterns.result import Result


class Rules(Result):
    """Association rules, best first.

    Each keeps three counts (`count`, `antecedent_count`, `consequent_count`), from which every
    measure follows.
    """

    _naming_sides = ("antecedent", "consequent")

    def numbers(self) -> dict[str, Array]:
        from workbench.measures import rule_measure

        added = dict(self.columns)
        counts = [added.pop(name) for name in ("count", "antecedent_count", "consequent_count")]
        usual = ("support", "confidence", "lift")
        measured = {name: rule_measure(name, len(self.catalogue), *counts) for name in usual}
        return {"count": counts[0]} | measured | added
