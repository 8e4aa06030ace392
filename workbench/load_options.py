"""The options of `load`. Its signature, its help and the command's arguments come from here."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from workbench.errors import InputError, did_you_mean

Layout = Literal["baskets", "long", "onehot", "table"]
Name = Hashable
Names = Sequence[Name] | Name
Off = Literal[False]
On = Literal[True]
Bins = int | Sequence[float]
# A path, a data frame, a matrix or a collection. Their libraries share no base class.
Source = Any
Keywords = dict[str, Any]

FILE_OPTIONS = ("separator", "header", "skip_rows", "skip_footer", "sheet", "encoding")
COLUMN_OPTIONS = ("basket", "item", "quantity", "price", "weight", "keep", "columns", "ignore")
_NEEDS = {"lookup_key": "lookup", "lookup_label": "lookup", "on": "join", "join_key": "on"}


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the caller said about the data. None means that an option was left out."""

    layout: Annotated[Layout | None, "what a row is; inferred where there is no doubt"] = None
    basket: Annotated[Names, "the column, or columns, whose values name a basket"] = None
    item: Annotated[Name, "the column of items"] = None
    item_separator: Annotated[str | Off | None, "what separates the items in one cell"] = None
    quantity: Annotated[Name | Off, "drop lines at or below 0 in this column"] = None
    price: Annotated[Name | On, "the column of unit prices, or else one with a usual name"] = None
    weight: Annotated[Name | Off, "the column that says how many baskets a row stands for"] = None
    keep: Annotated[Names | On, "columns to keep as details, or else all that can be"] = None
    columns: Annotated[Names, "make items of these columns alone"] = None
    ignore: Annotated[Names, "make no items of these columns"] = None
    labels: Annotated[Iterable[Hashable] | None, "the names of a matrix's columns"] = None
    exact_labels: Annotated[bool | None, "whether labels that differ in case stay apart"] = None
    missing: Annotated[Sequence[str] | None, "texts that stand for an empty cell"] = None
    bins: Annotated[Bins | Mapping[Name, Bins] | None, "a count of bins, or their edges"] = None
    binning: Annotated[Literal["quantile", "width"] | None, "bins of equal count or width"] = None
    lookup: Annotated[PathLike[str] | Source, "a table that names items or rolls them up"] = None
    lookup_key: Annotated[Name, "the lookup's column of items"] = None
    lookup_label: Annotated[Name, "the lookup's column of new names"] = None
    attributes: Annotated[Names, "add these columns to each basket as column=value"] = None
    join: Annotated[PathLike[str] | Source, "a table of attributes to join to the baskets"] = None
    on: Annotated[Name, "the column on which to join that table"] = None
    join_key: Annotated[Name, "that column in the joined table, if its name differs"] = None
    unmatched: Annotated[Literal["drop", "keep"] | None, "baskets that the join lacks"] = None
    separator: Annotated[str | None, "the character between the cells of a line"] = None
    header: Annotated[bool | None, "whether a row names the columns"] = None
    skip_rows: Annotated[int | None, "how many lines to skip at the top"] = None
    skip_footer: Annotated[int | None, "how many filled rows to skip at the end"] = None
    sheet: Annotated[str | int | None, "the sheet of a workbook"] = None
    encoding: Annotated[str | None, "the encoding, if not UTF-8, UTF-16 or Windows-1252"] = None
    decimal: Annotated[Literal[".", ","] | None, "the decimal mark"] = None
    day_first: Annotated[bool | None, "whether 01/02/2024 is in February"] = None
    max_line: Annotated[int | None, "raise the limit on a line's length, in bytes"] = None
    max_bytes: Annotated[int | None, "raise the limit on a file's unpacked size"] = None
    client: Annotated[object, "the Dask client, if not the current one"] = None
    whole_baskets: Annotated[bool | None, "no basket spans partitions, so skip the shuffle"] = None

    @classmethod
    def of(cls, keywords: Keywords) -> Self:
        """Check the keywords of a call."""
        if unknown := [name for name in keywords if name not in HELP]:
            raise ValueError(f"load has no option {unknown[0]!r}.{did_you_mean(unknown[0], HELP)}")
        options = cls(**keywords)
        for name in options.given(*keywords):
            if wanted := _wanted_instead(name, keywords[name]):
                raise ValueError(f"{name} must be {wanted}, not {keywords[name]!r}.")
            if name in _NEEDS and not options.given(_NEEDS[name]):
                raise ValueError(f"{name}= needs {_NEEDS[name]}=.")
        return options

    def given(self, *names: str) -> list[str]:
        """Those of the named options that the caller set."""
        return [name for name in names if getattr(self, name) is not None]

    def refuse(self, names: Sequence[str], kind: str) -> None:
        """Stop if any of these options was set, since it would have no effect."""
        if given := self.given(*names):
            raise ValueError(f"{given[0]}= does not apply to {kind}.")

    def size_limit(self, stored: int) -> int:
        """The size to which so many stored bytes may grow, when unpacked or padded."""
        return self.max_bytes or min(max(100 * stored, 500_000_000), 4_000_000_000)

    def check_size(self, size: int, stored: int, how: str) -> None:
        if size > (limit := self.size_limit(stored)):
            raise InputError(
                f"{how}, the file passes the limit of {limit:,} bytes. Raise max_bytes=."
            )

    def listed(self, *names: str) -> list[Name]:
        """The columns or texts that these options name, whether each names one or several."""
        found: list[Name] = []
        for value in (getattr(self, name) for name in self.given(*names)):
            if isinstance(value, Iterable) and not isinstance(value, str):
                found += value
            elif not isinstance(value, bool):
                found.append(value)
        return found

    @property
    def is_literal(self) -> bool:
        """Whether the caller said that every filled cell is an item."""
        return self.layout == "baskets" and self.header is False

    @property
    def named_columns(self) -> list[Name]:
        """The columns that the source must have."""
        if self.join is not None:  # Its attributes are columns of the joined table.
            return self.listed(*COLUMN_OPTIONS)
        return self.listed(*COLUMN_OPTIONS, "attributes")


def members(kind: object) -> set[object]:
    """The types and literal values that make up a union."""
    if get_origin(kind) in (Sequence, Mapping, Iterable, PathLike):
        return {get_origin(kind)}
    return set().union(*map(members, get_args(kind))) or {kind}


HELP = {field.name: get_args(field.type)[1] for field in fields(Options)}
TYPES = {field.name: get_args(field.type)[0] for field in fields(Options)}
KINDS = {name: members(kind) - {type(None)} for name, kind in TYPES.items()}
CHOICES = {name: sorted(k for k in kinds if isinstance(k, str)) for name, kinds in KINDS.items()}


def _wanted_instead(name: str, value: object) -> str | None:
    kinds = KINDS[name]
    if CHOICES[name] and value not in CHOICES[name]:
        return f"one of {', '.join(map(repr, CHOICES[name]))}"
    if kinds == {bool} and value not in (True, False):
        return "True or False"
    if kinds == {int} and not (isinstance(value, int) and value >= 0):
        return "a whole number of 0 or more"
    if name == "separator" and not (isinstance(value, str) and len(value) == 1):
        return "one character"
    if kinds - {False} == {str} and not (value is False or (isinstance(value, str) and value)):
        return "text"
    return "one column" if kinds <= {Name, True, False} and isinstance(value, list | set) else None
