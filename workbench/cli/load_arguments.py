"""The options of `load`, as arguments of every command that reads a file."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any


def _bins(text: str) -> tuple[str | None, int | list[float]]:
    column, _, numbers = text.rpartition("=")
    try:
        parts = [float(part) for part in numbers.split(",") if part]
        return column or None, int(numbers) if numbers.isdecimal() else parts
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not like 4, age=5 or age=18,40,65") from None


_COLUMN = {"metavar": "COLUMN"}
_COLUMNS = _COLUMN | {"action": "extend", "nargs": "+"}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "layout": {"choices": ["baskets", "long", "onehot", "table"], "help": "inferred if left out"},
    "basket": _COLUMNS | {"help": "the column, or columns, that name a basket"},
    "item": _COLUMN | {"help": "the column that holds the items"},
    "quantity": _COLUMN | {"help": "drop lines at or below 0 in this column"},
    "no_quantity": {"action": "store_true", "help": "keep lines whatever their quantity"},
    "columns": _COLUMNS | {"help": "make items of these columns alone"},
    "ignore": _COLUMNS | {"help": "make no items of these columns"},
    "bins": {
        "action": "append",
        "type": _bins,
        "help": "bins for numbers: a count (4), or a column's count or edges (age=18,40,65)",
    },
    "binning": {"choices": ["quantile", "width"], "help": "bins of equal count or equal width"},
    "lookup": {"metavar": "FILE", "help": "a table that names items or rolls them up"},
    "lookup_key": _COLUMN | {"help": "the lookup's column of items"},
    "lookup_label": _COLUMN | {"help": "the lookup's column of new names"},
    "attributes": _COLUMNS | {"help": "add these columns to each basket as column=value"},
    "join": {"metavar": "FILE", "help": "a table of attributes of baskets or customers"},
    "on": _COLUMN | {"help": "the column on which to join that table"},
    "join_key": _COLUMN | {"help": "that column in the joined table, if its name differs"},
    "exact_labels": {"action": "store_true", "help": "keep apart labels that differ in case"},
    "separator": {"metavar": "CHARACTER", "help": r"what parts the cells of a line (\t for tab)"},
    "item_separator": {"metavar": "TEXT", "help": "what parts several items in one cell"},
    "header": {"action": BooleanOptionalAction, "help": "whether a row names the columns"},
    "skip_rows": {"type": int, "metavar": "N", "help": "rows to skip at the top"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    "encoding": {"metavar": "NAME", "help": "if not UTF-8, UTF-16 or Windows-1252"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "day_first": {"action": BooleanOptionalAction, "help": "whether 01/02/2024 is in February"},
}


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add an argument for each option of `load`."""
    group = parser.add_argument_group("reading the file")
    for name, settings in _ARGUMENTS.items():
        group.add_argument("--" + name.replace("_", "-"), default=None, **settings)


def reading_options(args: Namespace) -> dict[str, Any]:
    """The arguments that were given, as keywords for `load` that JSON can hold."""
    options = {name: value for name in _ARGUMENTS if (value := getattr(args, name)) is not None}
    if options.pop("no_quantity", False):
        options["quantity"] = False
    if len(options.get("basket", ())) == 1:
        options["basket"] = options["basket"][0]
    if options.get("separator") == r"\t":
        options["separator"] = "\t"
    if "bins" in options:
        bins = dict(options["bins"])
        if None in bins and len(bins) > 1:
            raise ValueError("Give --bins one count for all columns, or name a column each time.")
        options["bins"] = bins.get(None, bins)
    return options
