"""Each miner as a function from its starting point and a cell to the number of patterns."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

import workbench as wb
from benchmarks.cells import Cell

Baskets = list[list[int]]
ITEMSETS = "frequent", "closed", "maximal"
# Each is called as `PROGRAM FILE MIN_COUNT [DEPTH]`, and prints its count on a line of its own.
PROGRAMS = {
    "lcm-frequent": ("LCM 3", "frequent"),
    "lcm-closed": ("LCM 3", "closed"),
    "lcm2-closed": ("LCM 2", "closed"),
    "fpmax": ("FPmax*", "maximal"),
    "ndi-depth-first": ("NDI depth-first", "non_derivable"),
    "ndi-breadth-first": ("NDI breadth-first", "non_derivable"),
}


@dataclass(frozen=True)
class Contestant:
    """`start` is "lists" or "file". A `full` contestant builds a Python object for each pattern."""

    name: str
    start: str
    families: tuple[str, ...]
    run: Callable[[Any, Cell], Any]
    full: bool = False
    is_program: bool = False


def ours(threads: int) -> list[Contestant]:
    def mine(source: Any, cell: Cell, threads: int) -> Any:
        return getattr(wb, cell.family)(source, **cell.thresholds, threads=threads)

    def frame(source: Any, cell: Cell) -> Any:
        return mine(source, cell, threads).to_frame()

    families = (*ITEMSETS, "non_derivable", "rules", "collective")
    runs = [
        Contestant(f"workbench/{n}", start, families, partial(mine, threads=n))
        for start in ("lists", "file")
        for n in sorted({1, threads})
    ]
    return [*runs, Contestant(f"workbench/{threads}", "lists", (*ITEMSETS, "rules"), frame, True)]


def peers(programs: dict[str, Path | None]) -> tuple[list[Contestant], list[str]]:
    """The peers that are here, and the names of those that are not."""
    found, absent = [], []
    for option, (name, family) in PROGRAMS.items():
        if path := programs[option]:
            found.append(
                Contestant(name, "file", (family,), partial(_program, path), is_program=True)
            )
        else:
            absent.append(f"{name} (--{option})")
    libraries = {
        "fim": [
            Contestant(
                f"pyfim {name}", "lists", (*ITEMSETS, "rules"), partial(_pyfim, name, full), full
            )
            for full in (False, True)
            for name in ("eclat", "fpgrowth")
        ],
        "rusket": [Contestant("rusket", "lists", ("frequent",), _rusket)],
        "mlxtend.frequent_patterns": [
            Contestant("mlxtend", "lists", ("frequent", "maximal"), _mlxtend)
        ],
        "igraph": [Contestant("SciPy + igraph", "lists", ("collective",), _cliques)],
    }
    for module, contestants in libraries.items():
        if find_spec(module.partition(".")[0]):
            import_module(module)  # Now, so that no run pays for it.
            found += contestants
        else:
            absent.append(contestants[0].name)
    return found, absent


def _program(path: Path, file: Path, cell: Cell) -> subprocess.Popen:
    depth = ["99"] if cell.family == "non_derivable" else []
    command = [str(path), str(file), str(cell.min_count), *depth]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def _pyfim(algorithm: str, full: bool, baskets: Baskets, cell: Cell) -> Any:
    options = {"target": cell.family[0].replace("f", "s"), "supp": -cell.min_count}
    if cell.family == "rules":
        options |= {"conf": 100 * cell.min_confidence, "mode": "o", "zmin": 2}
    found = getattr(import_module("fim"), algorithm)(
        baskets, report="a" if full else "#", **options
    )
    return found if full else int(sum(found.values()))


def _matrix(baskets: Baskets, dtype: Any) -> csr_matrix:
    indptr = np.cumsum([0, *map(len, baskets)])
    indices = np.fromiter(chain.from_iterable(baskets), np.int32, indptr[-1])
    return csr_matrix((np.ones(len(indices), dtype), indices, indptr))


def _support(baskets: Baskets, cell: Cell) -> float:
    """Half a basket low, because these libraries lose sets that are exactly on a threshold."""
    return (cell.min_count - 0.5) / len(baskets)


def _rusket(baskets: Baskets, cell: Cell) -> Any:
    matrix = _matrix(baskets, np.bool_)
    return import_module("rusket").eclat(matrix, _support(baskets, cell), use_colnames=False)


def _mlxtend(baskets: Baskets, cell: Cell) -> Any:
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth, fpmax

    matrix = _matrix(baskets, np.bool_)
    frame = pd.DataFrame(matrix[:, matrix.getnnz(axis=0) >= cell.min_count].toarray())
    return (fpmax if cell.family == "maximal" else fpgrowth)(frame, _support(baskets, cell))


def _cliques(baskets: Baskets, cell: Cell) -> Any:
    """The paper's one pass, with no final pass: pair counts, then the cliques of strong pairs."""
    matrix, n = _matrix(baskets, np.int32), len(baskets)
    product = matrix.T @ matrix
    support, pairs = product.diagonal() / n, product.tocoo()
    upper = pairs.row < pairs.col
    first, second, both = pairs.row[upper], pairs.col[upper], pairs.data[upper] / n
    p, q = support[first], support[second]
    v, expected = np.maximum(p + q - 2 * both, 0), p + q - 2 * p * q
    with np.errstate(divide="ignore", invalid="ignore"):
        strong = (1 - v) / (1 - expected) * expected / v >= cell.level
    edges = np.column_stack([first[strong], second[strong]])
    return import_module("igraph").Graph(n=matrix.shape[1], edges=edges).cliques(min=2)
