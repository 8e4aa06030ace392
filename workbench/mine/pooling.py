"""Joins two databases into one, so that they can be compared."""

import re
from collections.abc import Iterable

import numpy as np

from workbench.arrays import Array
from workbench.labels import Label
from workbench.transactions import Transactions

SOURCE = "database"  # The detail that says which of the two a basket came from.
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?"
_BIN = re.compile(rf".*=({_NUMBER})(?: to ({_NUMBER}))?")


def pooled(first: Transactions, second: Transactions) -> Transactions:
    """The baskets of both, with their items matched by label."""
    import pandas as pd

    for name, db in ("first", first), ("second", second):
        if not len(db):
            raise ValueError(f"The {name} database has no baskets, so there is nothing to compare.")
    columns = first.table_columns | second.table_columns
    for name in sorted(first.table_columns.keys() & second.table_columns.keys()):
        ours, theirs = first.table_columns[name], second.table_columns[name]
        _check_bins(name, ours, theirs)
        columns[name] = tuple(dict.fromkeys([*ours, *theirs]))

    labels = [*first.labels, *(label for label in second.labels if label not in first.code_of)]
    position = {label: place for place, label in enumerate(labels)}
    new_code = np.array([position[label] for label in second.labels], np.int32)
    source_codes = np.repeat([0, 1], [len(first), len(second)])
    values = None
    if first.values is not None and second.values is not None:
        values = np.concatenate([first.values, second.values])
    return Transactions(
        np.concatenate([first.indptr, second.indptr[1:] + first.indptr[-1]]),
        np.concatenate([first.indices, new_code[second.indices]]),
        labels,
        ids=pd.Index(first.ids).append(pd.Index(second.ids)).to_numpy(),
        notes=dict.fromkeys([*first.notes, *second.notes]),
        details=pd.DataFrame(
            {SOURCE: pd.Categorical.from_codes(source_codes, ["first", "second"])}
        ),
        values=values,
        table_columns=columns,
    )


def is_from_first(db: Transactions) -> Array:
    return (db.detail(SOURCE) == "first").to_numpy()


def _check_bins(column: str, ours: tuple[Label, ...], theirs: tuple[Label, ...]) -> None:
    """Bins that each table chose for itself would pass for the greatest differences of all."""
    our_ranges = _ranges(set(ours) - set(theirs))
    for their_item, (their_low, their_high) in _ranges(set(theirs) - set(ours)).items():
        for item, (low, high) in our_ranges.items():
            if low <= their_high and their_low <= high:
                raise ValueError(
                    f"The two databases cut the column {column!r} into different bins, such as "
                    f"{item!r} and {their_item!r}. Load both with the same edges in bins, or load "
                    "them as one table and select each part."
                )


def _ranges(items: Iterable[Label]) -> dict[str, tuple[float, float]]:
    """The least and greatest number of each item that names a bin."""
    matches = (_BIN.fullmatch(text) for text in sorted(map(str, items)))
    return {m[0]: (float(m[1]), float(m[2] or m[1])) for m in matches if m}
