"""The same miners over Dask. Importing this registers them for `Partitioned` databases."""

from importlib.util import find_spec

if not (find_spec("dask") and find_spec("distributed")):
    raise ValueError("Partitioned data needs Dask: pip install 'itemset-workbench[cluster]'.")

from workbench.cluster import partition_counts, pfp  # noqa: E402, F401
from workbench.cluster.database import Partitioned  # noqa: E402
from workbench.cluster.partition_loading import load, quest  # noqa: E402

__all__ = ["Partitioned", "load", "quest"]
