"""Random streams, and the checks on settings, that every generator shares."""

from enum import IntEnum
from numbers import Integral, Real

import numpy as np


class Purpose(IntEnum):
    """Under one seed, each purpose draws from a stream of its own."""

    POOL = 0
    BASKETS = 1
    CORRUPTION = 2
    PLANTING = 3
    SHUFFLING = 4
    TRADING = 5


def stream(seed: int, purpose: Purpose, *part: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *part)))


def blocks(n_baskets: int, entries_per_basket: float) -> list[range]:
    """Runs of baskets, each a short task. They, and so the data, do not depend on threads."""
    size = max(1, min(1 << 15, int((1 << 22) / max(entries_per_basket, 1))))
    return [range(at, min(at + size, n_baskets)) for at in range(0, max(n_baskets, 1), size)]


def check_whole(least: int, most: int | None = None, **settings: object) -> None:
    for name, value in settings.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.")
        if most is not None and int(value) > most:
            raise ValueError(f"{name} must be at most {most:,}, not {value:,}.")


def check_between(least: float, most: float, **settings: object) -> None:
    for name, value in settings.items():
        if isinstance(value, bool) or not (
            isinstance(value, Real) and least <= float(value) <= most
        ):
            raise ValueError(f"{name} must be a number from {least} to {most:,}, not {value!r}.")


def check_choice(choices: tuple[object, ...], **settings: object) -> None:
    for name, value in settings.items():
        if value not in choices:
            raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def check_entries(entries: float) -> None:
    if entries > 2e9:
        raise ValueError(
            f"These settings would draw about {entries:,.0f} values; the limit for one call is "
            "2 billion. Generate the data in partitions."
        )
