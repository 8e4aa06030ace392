"""`load`: hands a source to the reader, or to the cluster if it comes in partitions."""

import os
from collections.abc import Iterable
from glob import iglob
from typing import Any

from workbench.transactions import Catalogue

Source = Catalogue | str | os.PathLike[str] | Iterable[object]  # Baskets, or what `load` reads.


def load(source: Any, *, client: Any = None, **options: Any) -> Any:
    """Read baskets. `notes` on the result says all that was assumed, merged or dropped.

    `source` is a path (CSV, TSV, Excel, Parquet, JSON Lines, FIMI, SPMF or ARFF, gzipped or not),
    a collection of baskets, a pandas, Polars or Arrow table, or a NumPy or SciPy matrix.

    Shape
        layout: "baskets", "long", "onehot" or "table". Inferred where there is no doubt.
        basket: the column, or columns, whose values name a basket.
        item: the column of items. item_separator: what parts several items in one cell.
        quantity: lines at or below 0 in this column are dropped. False keeps every line.
        columns, ignore: the columns that give items, or those that do not.
        labels: the names of a matrix's columns.
    Items
        exact_labels: keep apart labels from a file that differ only in case.
        lookup: a dict, frame or file that names items or rolls them up.
        lookup_key, lookup_label: its columns of items and of new names.
        attributes: columns to add to each basket as `column=value`.
        join, on, join_key: a frame or file that holds those columns, the column to join it
            on, and its own name for that column if it differs.
        bins: a count, a list of edges, or a dict of either by column.
        binning: "quantile" (the default) or "width".
    Files
        separator, header, skip_rows, sheet, encoding, decimal, day_first: for when the file
        leaves one of them in doubt.
    Clusters
        A Dask DataFrame, or a folder, pattern or list of files, is read on the workers of a Dask
        cluster, and gives a `cluster.Partitioned` in place of `Transactions`.
        client: the Dask client, if not the current one.
        whole_baskets: no basket spans partitions, so they need no shuffle.

    >>> load([["tea", "jam"], ["tea"], []]).to_lists()
    [['jam', 'tea'], ['tea'], []]
    """
    if client is not None or _is_partitioned(source):
        from workbench import cluster

        return cluster.load(source, client=client, **options)
    from workbench.read import read_source

    return read_source(source, **options)


def as_baskets(source: Any) -> Any:
    """`source` if it is already loaded, here or on a cluster, and otherwise `load(source)`."""
    if isinstance(source, Catalogue):
        return source
    if hasattr(type(source), "catalogue"):
        raise ValueError(
            "This takes baskets, and was given a mining result. Its baskets are .data."
        )
    return load(source)


def _is_partitioned(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        name = os.path.expanduser(source)
        return os.path.isdir(name) or (
            not os.path.exists(name) and any(iglob(name, recursive=True))
        )
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike):
        return any(iglob(os.path.expanduser(source[0]))) or os.path.exists(source[0])
    from workbench.read.frames import library_of

    is_on_cluster = isinstance(source, Catalogue) and hasattr(source, "n_partitions")
    return is_on_cluster or "dask" in library_of(source)
