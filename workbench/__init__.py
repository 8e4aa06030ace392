"""Exact itemset mining: load baskets, mine them, and read the result."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, so that `import workbench` waits for neither Numba nor pandas.
_HOME = {
    "InputError": "errors",
    "TooManyPatterns": "errors",
    "Not": "labels",
    "Transactions": "transactions",
    # Reading
    "load": "loading",
    # Generating
    "corrupt": "generate",
    "quest": "generate",
    # Mining
    "closed": "mine",
    "collective": "mine",
    "frequent": "mine",
    "generators": "mine",
    "maximal": "mine",
    "non_derivable": "mine",
    "rules": "mine",
    "profile": "mine",
    # Measuring
    "bounds": "mine.one_itemset",
    "explain": "explanation",
    "measures": "measures",
    "strength": "mine.one_itemset",
    # Results
    "Itemsets": "results",
    "Rules": "results",
    "read_result": "results.reopen",
    # Looking
    "article": "article",
    "explore": "explorer",
    "plots": "plots",
    # Batches
    "gather": "batch",
}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    module = import_module(f"workbench.{_HOME[name]}")
    return module if _HOME[name] == name else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
