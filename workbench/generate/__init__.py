"""Seeded synthetic data: the paper's generator, planted patterns, and shuffled copies."""

from workbench.generate.corruption import Corrupted, corrupt
from workbench.generate.paper_data import quest
from workbench.generate.planting import Planted, planted
from workbench.generate.shuffling import shuffle_baskets, shuffle_items

__all__ = [
    "Corrupted",
    "Planted",
    "corrupt",
    "planted",
    "quest",
    "shuffle_baskets",
    "shuffle_items",
]
