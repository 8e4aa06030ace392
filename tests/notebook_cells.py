"""Runs a notebook's cells in this process, which costs far less than starting a kernel."""

import html
import re
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import nbformat

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


class Page(NamedTuple):
    text: str  # all that the code showed, without markup
    verdicts: list
    names: dict  # the notebook's variables


def code_cells(number):
    notebook = nbformat.read(next(NOTEBOOKS.glob(f"{number}-*.ipynb")), as_version=4)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run_cells(number, **parameters):
    names, texts, verdicts = {}, [], []

    def display(data, raw, metadata):
        markup = data.get("text/markdown") or data.get("text/html", "")
        texts.append(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", markup)))
        if claim := metadata.get("workbench", {}).get("claim"):
            verdicts.append(claim["holds"])

    with patch("IPython.display.display", display):
        for cell in code_cells(number):
            exec(cell.source, names)
            if "parameters" in cell.metadata.get("tags", ()):
                assert parameters.keys() <= names.keys()
                names |= parameters
    return Page("\n".join(texts), verdicts, names)
