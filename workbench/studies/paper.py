"""What Aggarwal and Yu report, and the settings under which they report it."""

from collections.abc import Mapping

AUTHORS = "Aggarwal and Yu"

# Section 2: the students, those who play basketball, those who eat cereal, and those who do both.
SURVEY = (5000, 3000, 3750, 2000)

# Table 3: the strengths of {basketball, cereal} and of {basketball, ¬cereal}.
TABLE_3 = [0.67, 1.49]

# Table 4: the correlation and the strength of XY, XZ and YZ.
TABLE_4 = [[0.577, 3.0], [-0.378, 0.6], [-0.655, 0.31]]

# Section 5: the number of baskets, and the number of itemsets taken from each ranking.
N_BASKETS = 100_000
TOP = 10_000

# Figure 3, as the prose describes it: corruption, and the impure share of the itemsets with the
# most support. The second is given as "almost 90%".
IMPURITY = {0.03: 0.04, 0.25: 0.90}

# Table 5: level, and the number of itemsets with and without the final pass alike. The copy used
# here is a scan that confuses 5 with 6, so a 6 in the last two counts may be a 5.
ITEMSETS = {1.19: 1053, 1.1: 2200, 1.05: 11464, 1.033: 56908}

# The corruption behind Figure 2. The paper gives none for Table 5.
CORRUPTION = 0.15

# Our copy lacks Figure 2, and the prose gives no range for it. These span that of Table 5.
FIGURE_2_SIZES = [1000, 2000, 5000, 10_000, 20_000, 50_000]


def is_its_data(n_baskets: int, generator: Mapping[str, object]) -> bool:
    """Whether a notebook's parameters leave the synthetic data as the paper describes it."""
    return n_baskets == N_BASKETS and not generator
