"""What a notebook's `parameters` cell declares, and how values are checked against it."""

from __future__ import annotations

import ast
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import did_you_mean

if TYPE_CHECKING:
    from nbformat import NotebookNode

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
    elements: Accepted | None = None


class Declaration(NamedTuple):
    """A notebook's parameters, and those of its defaults that are written as plain values."""

    accepted: dict[str, Accepted]
    defaults: dict[str, object]

    def check(self, given: Mapping[str, object], notebook: str) -> dict[str, object]:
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


def declaration(notebook: NotebookNode) -> Declaration:
    declared = Declaration({}, {})
    sources = [cell.source for cell in notebook.cells if is_tagged(cell, "parameters")]
    for statement in (statement for source in sources for statement in parse(source).body):
        if isinstance(statement, ast.AnnAssign):
            _declare(declared, statement.target, statement.value, statement.annotation)
        elif isinstance(statement, ast.Assign):
            for target in statement.targets:
                _declare(declared, target, statement.value)
    return declared


def is_tagged(cell: NotebookNode, tag: str) -> bool:
    return cell.cell_type == "code" and tag in cell.metadata.get("tags", ())


def is_seed(name: str) -> bool:
    return "seed" in name.lower()


def as_typed(value: object) -> str:
    """A parameter's value as a batch file would give it."""
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


def parse(source: str) -> ast.Module:
    """A cell as Python, magics and all. One with a syntax error is empty; running it says why."""
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        plain = TransformerManager().transform_cell(source)
        return parse(plain) if plain.strip() != source.strip() else ast.Module([], [])


def _declare(
    declared: Declaration,
    target: ast.expr,
    value: ast.expr | None,
    annotation: ast.expr | None = None,
) -> None:
    if isinstance(target, ast.Tuple):
        values = value.elts if isinstance(value, ast.Tuple) else []
        is_paired = len(values) == len(target.elts)
        for position, part in enumerate(target.elts):
            _declare(declared, part, values[position] if is_paired else None)
    if not isinstance(target, ast.Name):
        return
    if value is not None:
        with suppress(ValueError):  # The default is an expression, or of no type that YAML has.
            declared.defaults[target.id] = _checked(ast.literal_eval(value), Accepted(), "")
    default = declared.defaults.get(target.id)
    declared.accepted[target.id] = _annotated(annotation) if annotation else _like([default])


def _like(examples: Sequence[object]) -> Accepted:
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


def _checked(value: object, accepted: Accepted, subject: str) -> object:
    """The value in plain types, or an error that begins with `subject`."""
    types = accepted.types
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer() and int in types and float not in types:
        return int(value)
    kind = list if isinstance(value, tuple) else type(value)
    if kind not in _WORDS:
        raise ValueError(f"{subject} cannot be given a {kind.__name__}.")
    if types and kind not in types and not (kind is int and float in types):
        wanted = " or ".join(_WORDS[option] for option in types)
        raise ValueError(f"{subject} must be {wanted}, not {value!r}.{_hint(kind, types)}")
    if isinstance(value, list | tuple):
        elements = accepted.elements or Accepted()
        return type(value)(_checked(x, elements, f"each element of {subject}") for x in value)
    if isinstance(value, dict):
        return {key: _checked(part, Accepted(), subject) for key, part in value.items()}
    return value


def _hint(given: type, accepted: tuple[type, ...]) -> str:
    if given is float and int in accepted:
        return " To allow fractions, give its default a decimal point."
    if given in (int, float, bool) and str in accepted:
        return " Put it in quotes."
    return ""
