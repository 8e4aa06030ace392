"""`load`: hands a source to the reader, or to the cluster if it comes in partitions."""

import os
from collections.abc import Callable, Iterable
from glob import iglob
from inspect import Parameter, Signature
from typing import Any, Protocol, cast

from workbench.catalogue import Catalogue
from workbench.load_options import HELP, TYPES, Options
from workbench.read import read_source
from workbench.read.in_memory import library_of
from workbench.transactions import Transactions

Source = Catalogue | str | os.PathLike[str] | Iterable[object]  # Baskets, or what `load` reads.


class _Loader[**Keywords](Protocol):
    def __call__(
        self, source: object, *_: Keywords.args, **options: Keywords.kwargs
    ) -> Transactions: ...


def _taking[**Keywords](options: Callable[Keywords, Options]) -> Callable[[Any], _Loader[Keywords]]:
    """Give a function the fields of `Options` as its keywords, for editors and for `help`."""

    def declare(function: Any) -> _Loader[Keywords]:
        source = Parameter("source", Parameter.POSITIONAL_OR_KEYWORD)
        keywords = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in TYPES.items()
        ]
        function.__signature__ = Signature([source, *keywords], return_annotation=Transactions)
        function.__doc__ += "".join(f"\n    {name}: {text}." for name, text in HELP.items())
        return function

    return declare


@_taking(Options)
def load(source: object, **options: object) -> Transactions:
    """Read baskets. `notes` on the result says all that was assumed, merged or dropped.

    `source` is a path (CSV, TSV, Excel, Parquet, JSON, FIMI, SPMF or ARFF, gzipped or not), a
    collection of baskets, a database cursor, a pandas, Polars or Arrow table, or a NumPy or SciPy
    matrix. Where it can be read in two ways, the `InputError` lists the options to give.

    A Dask collection, or a folder, pattern or list of files, is read on the workers of a Dask
    cluster, and gives a `cluster.Partitioned` in place of `Transactions`.

    >>> load([["tea", "jam"], ["tea"], []]).to_lists()
    [['jam', 'tea'], ['tea'], []]
    """
    if options.get("client") is not None or _is_partitioned(source):
        from workbench import cluster

        return cast(Transactions, cluster.load(source, **options))
    return read_source(source, **options)


def as_baskets(source: Source) -> Any:
    """`source` if it is already loaded, here or on a cluster, and otherwise `load(source)`."""
    if isinstance(source, Catalogue):
        return source
    if hasattr(type(source), "catalogue"):
        raise ValueError(
            "This takes baskets, and was given a mining result. Its baskets are .data."
        )
    return load(source)


def _is_partitioned(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        name = os.path.expanduser(source)
        return os.path.isdir(name) or (
            not os.path.exists(name) and any(iglob(name, recursive=True))
        )
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike):
        return any(iglob(os.path.expanduser(source[0]))) or os.path.exists(source[0])
    is_on_cluster = isinstance(source, Catalogue) and hasattr(source, "n_partitions")
    return is_on_cluster or "dask" in library_of(source)
