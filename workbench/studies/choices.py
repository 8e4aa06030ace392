"""How far the paper's numbers move with each choice that it leaves open."""

from collections.abc import Mapping, Sequence
from math import nan
from typing import Any

import pandas as pd

from workbench.errors import TooManyPatterns
from workbench.generate import corrupt, quest
from workbench.mine import collective, frequent
from workbench.studies import paper
from workbench.studies.impurity import impure_share, is_impure

BASELINE = "our reading"
_LEVELS = (max(paper.ITEMSETS), min(paper.ITEMSETS))
REPORTED = {f"itemsets at {level}": paper.ITEMSETS[level] for level in _LEVELS} | {
    f"impure at {corruption}": share for corruption, share in paper.IMPURITY.items()
}


def outcomes(n_baskets: int, top: int, seed: int, settings: Mapping[str, Any]) -> dict[str, float]:
    """Our values for the `REPORTED` figures, and how many of the best collective sets are impure.

    A count is NaN if it is past the miner's limit.
    """
    settings = dict(settings)
    corruption = settings.pop("corruption", paper.CORRUPTION)
    clean = quest(n_baskets, seed=seed, **settings)
    db = corrupt(clean, corruption, seed=seed)
    values: list[float] = []
    for level in _LEVELS:
        try:
            values.append(len(collective(db, level=level, verify=False)))
        except TooManyPatterns:
            values.append(nan)
    for probability in paper.IMPURITY:
        db = corrupt(clean, probability, seed=seed)
        values.append(impure_share(frequent(db, top=top, min_length=2)))
    by_strength = int(is_impure(collective(db, top=top)).sum())
    return dict(zip(REPORTED, values, strict=True)) | {"impure collective sets": by_strength}


def sweep(
    choices: Mapping[str, Sequence[Any]], n_baskets: int, top: int, seeds: Sequence[int]
) -> pd.DataFrame:
    """The outcomes under the default settings, and then with one setting changed at a time."""
    variants: dict[str, dict[str, Any]] = {BASELINE: {}}
    for name, values in choices.items():
        variants |= {f"{name}={value}": {name: value} for value in values}
    return pd.DataFrame(
        {"setting": variant, "seed": seed} | outcomes(n_baskets, top, seed, settings)
        for variant, settings in variants.items()
        for seed in seeds
    )
