"""Seeded synthetic data: the paper's generator, planted patterns, and shuffled copies."""

from workbench.generate.corruption import corrupt
from workbench.generate.paper_data import quest
from workbench.generate.planting import Planted, planted
from workbench.generate.shuffling import shuffle_baskets, shuffle_items
from workbench.generate.synthetic import Synthetic

__all__ = [
    "Planted",
    "Synthetic",
    "corrupt",
    "planted",
    "quest",
    "shuffle_baskets",
    "shuffle_items",
]
