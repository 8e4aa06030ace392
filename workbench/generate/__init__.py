"""Seeded synthetic data: the paper's generator, planted patterns, and shuffled items."""

from workbench.generate.independent import Corrupted, corrupt, shuffle_items
from workbench.generate.paper_data import quest
from workbench.generate.planting import Planted, planted

__all__ = ["Corrupted", "Planted", "corrupt", "planted", "quest", "shuffle_items"]
