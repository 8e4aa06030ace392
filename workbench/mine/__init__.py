"""The miners. Each family is a module in `families`, and has a row in the table `FAMILIES`."""

from workbench.mine.families.association_rules import rules
from workbench.mine.families.closed import closed
from workbench.mine.families.collective import collective
from workbench.mine.families.frequent import frequent
from workbench.mine.families.generators import generators
from workbench.mine.families.maximal import maximal
from workbench.mine.families.non_derivable import non_derivable
from workbench.mine.family import FAMILIES, Family, family_named, register
from workbench.mine.profiling import profile
from workbench.mine.searches import LevelWise

__all__ = [
    "FAMILIES",
    "Family",
    "LevelWise",
    "closed",
    "collective",
    "family_named",
    "frequent",
    "generators",
    "maximal",
    "non_derivable",
    "profile",
    "register",
    "rules",
]
