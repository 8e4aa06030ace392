"""Applies a measure that the user wrote as a function of counts."""

from collections.abc import Callable
from inspect import signature

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.measures.by_name import CORRECTIONS, FROM_BASKETS, MEASURES, SYNONYMS, known_name
from workbench.patterns import RULE_COUNTS, Patterns
from workbench.results.evaluation import RECOMPUTED

MeasureFunction = Callable[..., ArrayLike]
_SIDES = "itemset", "antecedent", "consequent", "closure"


def depends_on_strata(name: str) -> bool:
    """Whether `within` changes the measure of this name."""
    name = name if name == "count" else known_name(name)
    return name in CORRECTIONS or (name in MEASURES and MEASURES[name].in_strata is not None)


def check_name(name: str) -> None:
    if not name.isidentifier():
        raise ValueError(f"Name a measure with letters, digits and underscores, not {name!r}.")
    if _is_taken(name):
        raise ValueError(f"{name} is a built-in column. Give your measure another name.")


def _is_taken(name: str) -> bool:
    """Whether `evaluate` would take a column of this name for one of its own, and recompute it."""
    tables = MEASURES, CORRECTIONS, FROM_BASKETS, SYNONYMS, RECOMPUTED, RULE_COUNTS, _SIDES
    return any(name.lower() in table for table in tables)


def column_name(function: MeasureFunction) -> str:
    """The name of the column for a function that was given without one."""
    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        return "measure"
    return f"own_{name}" if _is_taken(name) else name


def own_measure(result: Patterns, function: MeasureFunction) -> Array:
    """The function's value for each pattern of a result."""
    n = len(result.catalogue)
    if "itemset" not in result.sides:
        return of_rules(function, n, *(result.columns[name] for name in RULE_COUNTS))
    if "count" not in result.columns:
        raise ValueError("A measure needs counts, and verify=False counts nothing. Leave it out.")
    values = np.empty(len(result))
    for rows, codes in result.sides["itemset"].by_length():
        counts = result.columns["count"][rows], result.catalogue.counts_of(codes)
        values[rows] = _applied(function, "itemsets is f(n, count, item_counts)", n, *counts)
    return values


def of_rules(function: MeasureFunction, n: int, *counts: Array) -> Array:
    return _applied(function, "rules is f(n, both, left, right)", n, *counts)


def _applied(function: MeasureFunction, form: str, n: int, *counts: Array) -> Array:
    """Counts are passed as floats, so that a product of them cannot overflow unnoticed."""
    if not callable(function):
        raise ValueError(f"A measure of {form}, a function; {function!r} is not one.")
    try:
        signature(function).bind(n, *counts)
    except TypeError:
        raise ValueError(f"A measure of {form}; this one takes {signature(function)}.") from None
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.array(function(n, *(count.astype(float) for count in counts)), float)
    if values.shape != counts[0].shape:
        raise ValueError(
            f"A measure of {form}, and gives an array with a number for each pattern. "
            f"This one gave the shape {values.shape} for {len(counts[0]):,} patterns."
        )
    return values
