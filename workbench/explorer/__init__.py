"""The interactive explorer for JupyterLab."""

from workbench.explorer.view import explore

__all__ = ["explore"]
