"""Taking items out of the baskets, so that they count for nothing, not even for size."""

import numpy as np

from workbench.arrays import offsets
from workbench.errors import did_you_mean
from workbench.labels import Items, as_labels
from workbench.report.item_columns import ItemColumns
from workbench.transactions import Transactions


def without_items(db: Transactions, names: Items) -> Transactions:
    """The baskets without the named items, or table columns.

    Names are compared as text, since that is how a command line gives them.
    """
    labels_called = {str(name): list(labels) for name, labels in ItemColumns(db).labels.items()}
    for label in db.labels:
        labels_called.setdefault(str(label), []).append(label)
    is_kept = np.ones(db.n_items, np.bool_)
    for name in map(str, as_labels(names)):
        if name not in labels_called:
            hint = did_you_mean(name, list(labels_called))
            raise ValueError(f"No item or column is called {name!r}, so none was excluded.{hint}")
        is_kept[db.encode(labels_called[name])] = False
    if is_kept.all():
        return db

    kept_entries = is_kept[db.indices]
    new_code = np.cumsum(is_kept) - 1
    columns = {
        name: [label for label in labels if is_kept[db.code_of[label]]]
        for name, labels in db.table_columns.items()
    }
    return Transactions(
        offsets(kept_entries)[db.indptr],
        new_code[db.indices[kept_entries]],
        db.decode(np.flatnonzero(is_kept)),
        ids=db.ids,
        notes=db.notes,
        details=db.details,
        values=None if db.values is None else db.values[kept_entries],
        table_columns={name: labels for name, labels in columns.items() if labels},
    )
