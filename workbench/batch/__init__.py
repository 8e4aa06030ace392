"""Runs notebooks with parameters, and renders them as pages. It knows nothing of mining."""

from workbench.batch.gathering import gather
from workbench.batch.jobs import RunFailed
from workbench.batch.single import run_notebook

__all__ = ["RunFailed", "gather", "run_notebook"]
