"""What a notebook's `parameters` cell declares, and how values are checked and passed to it."""

import ast
import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.errors import did_you_mean

_INJECTED = "injected-parameters"
_NOTHING = type(None)
_NAMED_TYPES: dict[str, type] = {
    **{kind.__name__: kind for kind in (bool, int, float, str, list, dict)},
    "None": _NOTHING,
    "Path": str,
    "tuple": list,
    "Sequence": list,
}
_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
    _NOTHING: "null",
}


class Accepted(NamedTuple):
    """The types that a parameter takes, where none means any, and those of a list's elements."""

    types: tuple[type, ...] = ()
    elements: "Accepted | None" = None


class Declaration(NamedTuple):
    """A notebook's parameters, and those of its defaults that are written as plain values."""

    accepted: dict[str, Accepted]
    defaults: dict[str, Any]

    def check(self, given: Mapping[str, Any], notebook: str) -> dict[str, Any]:
        """The values to pass, or an error that names the parameter at fault."""
        for name in given:
            if not self.accepted:
                raise ValueError(f"{notebook} has no cell tagged 'parameters' to take {name!r}.")
            if name not in self.accepted:
                hint = did_you_mean(name, self.accepted) or f" It has {', '.join(self.accepted)}."
                raise ValueError(f"{notebook} has no parameter {name!r}.{hint}")
        return {
            name: _checked(value, self.accepted[name], f"{name!r} of {notebook}")
            for name, value in given.items()
        }


def declaration(notebook: Any) -> Declaration:
    declared = Declaration({}, {})
    for cell in notebook.cells:
        for statement in parse(cell.source).body if _is_tagged(cell, "parameters") else ():
            if not isinstance(statement, ast.Assign | ast.AnnAssign):
                continue
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for target in targets:
                _declare(declared, target, statement.value, getattr(statement, "annotation", None))
    return declared


def parse(source: str) -> ast.Module:
    """A cell as Python, magics and all. One with a syntax error is empty; running it says why."""
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        plain = TransformerManager().transform_cell(source)
        return parse(plain) if plain.strip() != source.strip() else ast.Module([], [])


def _declare(declared: Declaration, target: ast.expr, value: Any, annotation: Any) -> None:
    if isinstance(target, ast.Tuple):
        for position, part in enumerate(target.elts):
            paired = isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts)
            _declare(declared, part, value.elts[position] if paired else None, None)
    if not isinstance(target, ast.Name):
        return
    try:
        default = declared.defaults[target.id] = _checked(ast.literal_eval(value), Accepted(), "")
    except ValueError:
        default = None
    declared.accepted[target.id] = _annotated(annotation) if annotation else _like([default])


def _like(examples: list[Any]) -> Accepted:
    if not examples or None in examples:
        return Accepted()
    lists = [example for example in examples if isinstance(example, list | tuple)]
    types = (list if isinstance(example, tuple) else type(example) for example in examples)
    return Accepted(tuple(dict.fromkeys(types)), _like([x for part in lists for x in part]))


def _annotated(node: ast.expr) -> Accepted:
    if isinstance(node, ast.BinOp):
        left, right = _annotated(node.left), _annotated(node.right)
        known = left.types and right.types
        return Accepted(left.types + right.types if known else (), left.elements or right.elements)
    if isinstance(node, ast.Subscript):
        return Accepted(_annotated(node.value).types, _annotated(node.slice))
    kind = _NAMED_TYPES.get(ast.unparse(node))
    return Accepted((kind,) if kind else ())


def _checked(value: Any, accepted: Accepted, subject: str) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    kind, types = list if isinstance(value, tuple) else type(value), accepted.types
    if kind not in _WORDS:
        raise ValueError(f"{subject} cannot be given a {kind.__name__}.")
    if kind is float and int in types and float not in types and value.is_integer():
        return int(value)
    if types and kind not in types and not (kind is int and float in types):
        hint = " Put it in quotes." if str in types and kind in (int, float, bool) else ""
        if int in types and kind is float:
            hint = " To allow fractions, give its default a decimal point."
        wanted = " or ".join(_WORDS[option] for option in types)
        raise ValueError(f"{subject} must be {wanted}, not {value!r}.{hint}")
    if kind is list:
        elements = accepted.elements or Accepted()
        return type(value)(_checked(x, elements, f"each element of {subject}") for x in value)
    if kind is dict:
        return {key: _checked(x, Accepted(), subject) for key, x in value.items()}
    return value


def inject(notebook: Any, values: Mapping[str, Any]) -> None:
    """Add a cell that sets the values. Papermill's own would turn a tuple into text."""
    from nbformat.v4 import new_code_cell

    cells = notebook.cells = [cell for cell in notebook.cells if not _is_tagged(cell, _INJECTED)]
    if not values:
        return
    source = "\n".join(f"{name} = {_as_python(value)}" for name, value in values.items())
    cell = new_code_cell(f"# This run's parameters\n{source}", metadata={"tags": [_INJECTED]})
    cell.id = _INJECTED
    if notebook.nbformat_minor < 5:
        del cell["id"]
    last = max(n for n, other in enumerate(cells) if _is_tagged(other, "parameters"))
    cells.insert(last + 1, cell)


def _as_python(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_python, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_as_python, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_as_python(x)}" for key, x in value.items()) + "}"
    return repr(value)


def _is_tagged(cell: Any, tag: str) -> bool:
    return cell.cell_type == "code" and tag in cell.metadata.get("tags", ())
