"""YAML in which a value is what was typed.

PyYAML follows YAML 1.1, where `010` is 8, `1e-3` is text, `NO` is false and `1:30` is 90.
"""

import re
from pathlib import Path

import yaml

_WHOLE = r"[-+]?(?:0|[1-9](?:_?[0-9])*)"
_SCALARS = {
    "null": r"~|null|Null|NULL|None|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": _WHOLE,
    "float": rf"(?:{_WHOLE}(?:\.[0-9]*)?|[-+]?\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+]?\.inf",
    "merge": "<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{name}", re.compile(rf"(?:{pattern})\Z"))
            for name, pattern in _SCALARS.items()
        ]
    }

    def compose_mapping_node(self, anchor: dict[object, yaml.Node]) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def read_yaml(path: Path) -> object:
    from charset_normalizer import from_bytes

    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    try:
        return yaml.load(path.read_bytes() if text is None else str(text), _Loader)
    except yaml.MarkedYAMLError as error:
        raise ValueError(f"{path}{_fault(error)}") from None
    except yaml.YAMLError:
        raise ValueError(f"{path} is not a text file.") from None


def _fault(error: yaml.MarkedYAMLError) -> str:
    """Where the fault is and what it is, with the commonest ones put without the parser's terms."""
    mark, problem = error.problem_mark, str(error.problem)
    if "<block end>" in problem or "'\\t'" in problem:
        problem = "Check the indentation: the keys of one entry line up, with spaces and no tabs"
    elif problem.startswith("expected ',' or"):
        mark, problem = error.context_mark, "A bracket is not closed, or a comma is missing"
    return f", line {mark.line + 1}: {problem}." if mark else f": {problem}."
