"""Weka's ARFF files, dense and sparse."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.read.baskets import Baskets, Entries, assemble, number
from workbench.read.options import COLUMN_OPTIONS, Options
from workbench.read.sheet import Column, Sheet
from workbench.read.table import table_items
from workbench.read.values import is_positive

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"""{_QUOTED}|[^,\s'"](?:[^,\t]*[^,\s])?""")
_PAIR = re.compile(rf"(\d+)\s+({_QUOTED}|[^,\s]+)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


class _Attribute(NamedTuple):
    name: str
    nominal: list[str] | None

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.nominal[0] if self.nominal else "0"

    @property
    def is_flag(self) -> bool:
        """Whether leaving it out means that an item is absent."""
        values = self.nominal or []
        return len(values) == 1 or (len(values) == 2 and is_positive(values[0]) is False)


def read_arff(lines: Iterable[str], options: Options, notes: list[str]) -> Sheet | Baskets:
    """A dense file as columns. A sparse one goes straight to baskets, unless columns are named."""
    attributes: list[_Attribute] = []
    rows: list[tuple[int, str]] = []
    in_data = False
    for place, whole in enumerate(lines, 1):
        line = (_BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole).strip()
        if in_data and line:
            rows.append((place, _WEIGHT.sub("", line)))
        elif match := _ATTRIBUTE.fullmatch(line):
            nominal = _values(match[2].strip("{}")) if match[2].startswith("{") else None
            attributes.append(_Attribute(_unquoted(match[1]), nominal))
        in_data = in_data or line.lower() == "@data"
    if not attributes or not in_data:
        raise InputError("An ARFF file needs @attribute lines and then a @data line.")
    cells = [_cells(line, place, len(attributes)) for place, line in rows]
    is_sparse = any(line.startswith("{") for _, line in rows)
    if is_sparse and not options.given(*COLUMN_OPTIONS, "attributes"):
        return _read_sparse(attributes, cells, options, notes)
    return Sheet([_column(a, at, cells) for at, a in enumerate(attributes)], from_file=True)


def _cells(line: str, place: int, width: int) -> dict[int, str]:
    if line.startswith("{"):
        cells = {int(at): _unquoted(value) for at, value in _PAIR.findall(line[1:-1])}
        rest = _PAIR.sub("", line[1:-1]).strip(", \t")
        fits = line.endswith("}") and not rest and max(cells, default=0) < width
    else:
        cells = dict(enumerate(_values(line)))
        fits = len(cells) == width
    if not fits:
        raise InputError(f"Line {place:,} does not fit the file's {width:,} attributes.")
    return cells


def _values(text: str) -> list[str]:
    return [_unquoted(value) for value in _VALUE.findall(text)]


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text


def _column(attribute: _Attribute, position: int, cells: list[dict[int, str]]) -> Column:
    omitted = None if len(attribute.nominal or ()) == 1 else attribute.omitted
    codes, values = number(row.get(position, omitted) for row in cells)
    return Column(attribute.name, codes, values, is_nominal=attribute.nominal is not None)


def _read_sparse(
    attributes: list[_Attribute], cells: list[dict[int, str]], options: Options, notes: list[str]
) -> Baskets:
    options.require_layout(["onehot", "table"], "a sparse ARFF file")
    all_numeric = not any(attribute.nominal for attribute in attributes)
    onehot = options.layout == "onehot" or (all_numeric and not options.given("layout", "bins"))
    flags = {at for at, attribute in enumerate(attributes) if onehot or attribute.is_flag}
    notes.append("In these sparse rows, a flag or count that is left out, false or 0 is no item.")
    found = [(row, at, v) for row, own in enumerate(cells) for at, v in own.items() if at in flags]
    absent = {v for v in {value for _, _, value in found} if v == "?" or is_positive(v) is False}
    found = [entry for entry in found if entry[2] not in absent]
    codes, labels = number(
        attributes[at].name if onehot else f"{attributes[at].name}={value}"
        for _, at, value in found
    )
    present = Entries(np.array([row for row, _, _ in found], np.int32), codes, labels)
    others = [_column(a, at, cells) for at, a in enumerate(attributes) if at not in flags]
    sheet = Sheet(others, from_file=True)
    return assemble(len(cells), [present, *table_items(sheet, others, options, notes)])
