"""Seeded baskets in which some items go together."""

import numpy as np


def noisy_groups(seed, n_items=7):
    """Baskets made of a few groups, with items dropped and added, so that long sets are common."""
    random = np.random.default_rng(seed)
    groups = random.random((3, n_items)) < random.uniform(0.4, 0.9)
    n = random.choice([12, 60, 200, 600])
    holds = (random.random((n, 3)) < random.uniform(0.1, 0.4)) @ groups
    holds &= random.random(holds.shape) > random.choice([0, 0.05, 0.2])
    holds |= random.random(holds.shape) < random.choice([0, 0.02, 0.2])
    return [np.flatnonzero(row).tolist() for row in holds]
