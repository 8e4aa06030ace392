"""The figures that Aggarwal and Yu report, to be shown beside ours. Nothing is fitted to them."""

from typing import Any

# Table 3: the strengths of {basketball, cereal} and of {basketball, ¬cereal}.
TABLE_3 = [0.67, 1.49]

# Table 4: the correlation and the strength of XY, XZ and YZ.
TABLE_4 = [[0.577, 3.0], [-0.378, 0.6], [-0.655, 0.31]]

# Figure 3, as the prose describes it: corruption, and the impure share of the 10,000 itemsets with
# the most support. The second is given as "almost 90%".
IMPURITY = {0.03: 0.04, 0.25: 0.90}

# Table 5: level, and the number of itemsets with and without the final pass alike. The copy used
# here is a scan that confuses 5 with 6, so a 6 in the last two counts may be a 5.
ITEMSETS = {1.19: 1053, 1.1: 2200, 1.05: 11464, 1.033: 56908}

# The corruption behind Figure 2. The paper gives none for Table 5.
CORRUPTION = 0.15


def agrees(ours: Any, reported: float) -> Any:
    """Whether a value from synthetic data is within a quarter of the paper's."""
    return abs(ours - reported) <= reported / 4
