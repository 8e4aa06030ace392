"""`profile`: a family's curve of patterns by threshold."""

from typing import Any

from workbench.errors import TooManyPatterns
from workbench.loading import Source
from workbench.mine.family import family_named
from workbench.mine.thresholds import Profile
from workbench.search.collectors import Overflow
from workbench.search.query import Constraints


def profile(
    db: Source, family: str = "frequent", *, limit: int | None = None, **options: Any
) -> Profile:
    """How many patterns each threshold would give, found without listing them.

    The curve runs from the highest threshold down, until it would pass `limit`: a million for
    frequent and closed sets, and otherwise 100,000. `options` are the miner's other arguments.

    >>> import workbench as wb
    >>> wb.profile([["jam", "tea"], ["tea"], ["jam", "tea"]]).threshold_for(2)
    {'min_count': 3}
    """
    chosen = family_named(family)
    if chosen.curve is None:
        raise ValueError(f"{family} has no threshold to choose, and so no profile.")
    own = chosen.arguments.keys() - Constraints.__optional_keys__ - {"top"}
    arguments = {name: options.pop(name, None) for name in sorted(own)}
    constraints: Any = options | {"limit": chosen.profile_limit if limit is None else limit}
    try:
        return chosen.curve(chosen.query(db, constraints, **arguments))
    except Overflow:
        message = "These constraints hide too many patterns to draw a curve. Loosen them."
        raise TooManyPatterns(message) from None
