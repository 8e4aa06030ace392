"""Writes a run's values into the notebook's own `parameters` cell, where users can edit them."""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from workbench.batch.parameters import is_tagged, parse

if TYPE_CHECKING:
    from nbformat import NotebookNode


def inject(notebook: NotebookNode, values: Mapping[str, object]) -> None:
    """Put each value in place of its default, or else assign it at the end of the cell.

    A default that the cell itself uses stays, so the values are in force only after the cell.
    """
    # Papermill leaves such a cell behind, which would override the values.
    notebook.cells = [cell for cell in notebook.cells if not is_tagged(cell, "injected-parameters")]
    cells = [cell for cell in notebook.cells if is_tagged(cell, "parameters")]
    nodes = (node for cell in cells for node in ast.walk(parse(cell.source)))
    uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    remaining = dict(values)
    for cell in cells:
        # From the last to the first, so that the positions of those still to do stay true.
        for name, default in reversed(_defaults(cell.source)):
            if name in remaining and uses[name] == 1:
                cell.source = _replaced(cell.source, default, _as_python(remaining.pop(name)))
    if remaining:
        lines = [f"{name} = {_as_python(value)}" for name, value in remaining.items()]
        cells[-1].source = "\n".join([cells[-1].source.rstrip(), "", "# For this run:", *lines])


def _defaults(source: str) -> list[tuple[str, ast.expr]]:
    """The name and the value of each statement such as `top = 30`."""
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # A cell with magics is Python only once IPython has rewritten it.
        return []
    found = []
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                found.append((name, value))
    return found


def _replaced(source: str, node: ast.expr, text: str) -> str:
    # A node's columns count bytes of UTF-8.
    lines = source.encode().splitlines(keepends=True)
    assert node.end_lineno is not None
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return before.decode() + text + after.decode()


def _as_python(value: object) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_python, value))}]"
    if isinstance(value, tuple):
        comma = "," if len(value) == 1 else ""
        return f"({', '.join(map(_as_python, value))}{comma})"
    if isinstance(value, dict):
        pairs = (f"{key!r}: {_as_python(part)}" for key, part in value.items())
        return "{" + ", ".join(pairs) + "}"
    return repr(value)
