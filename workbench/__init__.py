"""Exact itemset mining: load baskets, mine them, and read the result."""

from importlib import import_module

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi are imported on first use, so `import workbench` waits for no library.
_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """A name from __init__.pyi, or the miner of any other family in the table."""
    if name not in __all__ and not name.startswith("_"):
        families = import_module("workbench.mine").FAMILIES
        if name in families:
            return families[name].miner
    return _import_name(name)
