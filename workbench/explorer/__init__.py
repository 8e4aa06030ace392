"""The interactive explorer for JupyterLab."""

from workbench.explorer.controls import explore

__all__ = ["explore"]
