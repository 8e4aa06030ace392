"""The result of rule mining."""

import numpy as np

from workbench.arrays import Array
from workbench.measures import rule_measure
from workbench.results.result import Result
from workbench.threads import parallel_map

_BATCH = 1 << 15  # Rows whose temporary arrays stay in cache.


class Rules(Result):
    """Association rules, best first.

    Each keeps three counts (`count`, `antecedent_count`, `consequent_count`), from which every
    measure follows.
    """

    _naming_sides = ("antecedent", "consequent")

    def numbers(self) -> dict[str, Array]:
        added = dict(self.columns)
        counts = [added.pop(name) for name in ("count", "antecedent_count", "consequent_count")]
        usual = "support", "confidence", "lift"
        measured = {name: added.pop(name, np.empty(len(self))) for name in usual}

        def fill(start: int) -> None:
            rows = slice(start, start + _BATCH)
            for name in set(usual) - set(self.columns):
                some = (column[rows] for column in counts)
                measured[name][rows] = rule_measure(name, len(self.catalogue), *some)

        parallel_map(fill, range(0, len(self), _BATCH), None, "Measuring")
        return {"count": counts[0]} | measured | added
