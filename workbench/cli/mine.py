"""Mine a file for itemsets or rules.

A terminal gets the best rows as a table. A pipe gets all of them as CSV, and notes go to standard
error. --out saves all of them in a file that workbench.read_result reads back.
"""

import inspect
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from decimal import Decimal
from typing import Any

import workbench
from workbench.cli.load_arguments import add_reading_arguments, reading_options
from workbench.labels import Not, label_text, set_text

_FAMILIES = ("frequent", "closed", "maximal", "generators", "non_derivable", "collective", "rules")


def _share(text: str) -> float:
    try:
        return float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except ArithmeticError:
        raise ArgumentTypeError(f"{text!r} is not like 0.01 or 1%") from None


_COUNT = {"type": int, "metavar": "N"}
_SHARE = {"type": _share, "metavar": "SHARE"}
_RATIO = {"type": float, "metavar": "X"}
_ITEMS = {"action": "extend", "nargs": "+", "metavar": "ITEM"}
_FLAG = {"action": "store_true"}
_GROUPS: dict[str, dict[str, dict[str, Any]]] = {
    "every family": {
        "min_support": _SHARE | {"help": "the least share of baskets, such as 0.01 or 1%%"},
        "min_count": _COUNT | {"help": "the least number of baskets"},
        "top": _COUNT | {"help": "the best N patterns"},
        "min_length": _COUNT | {"help": "the fewest items in a pattern"},
        "max_length": _COUNT | {"help": "the most items in a pattern"},
        "include": _ITEMS | {"help": "a pattern must hold all of these"},
        "exclude": _ITEMS | {"help": "a pattern must hold none of these"},
        "limit": _COUNT | {"help": "refuse an answer of more than N patterns"},
        "threads": _COUNT | {"help": "all cores if left out"},
    },
    "non-derivable": {"depth": _COUNT | {"help": "use derivation rules up to this depth only"}},
    "collective": {
        "level": _RATIO | {"help": "the least strength of every subset; above 1"},
        "alpha": _SHARE | {"help": "screen out pairs that chance explains, such as 0.05"},
        "verify": {"action": BooleanOptionalAction, "help": "make the final pass (the default)"},
        "maximal": _FLAG | {"help": "list only the largest sets"},
        "negations": _FLAG | {"help": "make each absence an item, written ¬item (also for rules)"},
    },
    "rules": {
        "min_confidence": _SHARE | {"help": "the least confidence"},
        "min_lift": _RATIO | {"help": "the least lift"},
        "min_improvement": _SHARE | {"help": "the least gain in confidence on a simpler rule"},
        "by": {"metavar": "MEASURE", "help": "what to rank by (confidence if left out)"},
        "antecedent": _ITEMS | {"help": "the items allowed on the left"},
        "consequent": _ITEMS | {"help": "the items allowed on the right"},
        "max_consequent": _COUNT | {"help": "the most items on the right (1 if left out)"},
        "max_negations": _COUNT | {"help": "the most absences in a rule (1 if left out)"},
    },
}
_OPTIONS = {name: settings for group in _GROUPS.values() for name, settings in group.items()}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the baskets")
    parser.add_argument(
        "--family",
        type=lambda name: name.lower().replace("-", "_"),
        choices=_FAMILIES,
        default="frequent",
        metavar="FAMILY",
        help=f"{', '.join(_FAMILIES).replace('_', '-')} (frequent if left out)",
    )
    parser.add_argument("--out", metavar="FILE", help="save to a .csv or .parquet file")
    parser.add_argument(
        "--measures", action="extend", nargs="+", metavar="NAME", help="more columns, such as lift"
    )
    parser.add_argument(
        "--show", type=int, default=25, metavar="N", help="rows to show on a terminal (25)"
    )
    for title, options in _GROUPS.items():
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            group.add_argument(_flag(name), default=None, **settings)
    add_reading_arguments(parser)


def run(args: Namespace) -> int:
    miner, reading = getattr(workbench, args.family), reading_options(args)
    options = {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    taken = {*_GROUPS["every family"], *inspect.signature(miner).parameters}
    if others := [name for name in options if name not in taken]:
        raise ValueError(f"{_flag(others[0])} does not apply to --family {args.family}.")
    if args.out is not None:
        _check_destination(args.out, [args.file, reading.get("lookup"), reading.get("join")])

    db = workbench.load(args.file, **reading)
    for name in options:
        if _OPTIONS[name].get("metavar") == "ITEM":
            options[name] = [_label(text, db.labels) for text in options[name]]
    try:
        found = miner(db, **options)
    except ValueError as error:
        raise ValueError(_with_flags(str(error))) from None
    if args.measures:
        found = found.with_measures(*",".join(args.measures).split(","))

    noun = "rule" if args.family == "rules" else "itemset"
    summary = f"{len(found):,} {noun}{'' if len(found) == 1 else 's'} in {len(db):,} baskets"
    if args.out is not None:
        found.save(args.out)
        summary += f", saved in {args.out}"
    elif not sys.stdout.isatty():
        _write_csv(found)
    elif len(found):
        print(_table(found.head(args.show)), flush=True)
        if args.show < len(found):
            summary = f"The best {args.show:,} of {summary}; --out saves them all"
    for line in [*db.notes, f"{summary}. {_with_flags(found.why_empty or '')}".strip()]:
        print(_printable(line), file=sys.stderr)
    return 0


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _with_flags(message: str) -> str:
    """A miner's advice, with `min_count=3` put as the command line takes it."""
    pattern = rf"\b({'|'.join(_OPTIONS)})=(True\b)?|\b(?:min|max)_(?:support|count|length)\b"
    return re.sub(
        pattern, lambda m: _flag(m[1] or m[0]) + (" " if m[1] and not m[2] else ""), message
    )


def _check_destination(out: str, inputs: list[str | None]) -> None:
    """Refuse before the work, and not after it."""
    from workbench.results.store import check_suffix

    target = os.path.expanduser(out)
    sources = [os.path.expanduser(source) for source in inputs if source]
    for source in filter(os.path.exists, sources):
        if os.path.exists(target) and os.path.samefile(source, target):
            raise ValueError(f"--out would overwrite the input, {source}. Name another file.")
    check_suffix(out)


def _label(text: str, labels: tuple[Any, ...]) -> Any:
    """The item that typed text names: a label may be a number, and `¬x` is the absence of x."""
    if text in labels:
        return text
    if text.startswith("¬"):
        return Not(_label(text[1:], labels))
    return next((label for label in labels if str(label) == text), text)


def _write_csv(found: Any) -> None:
    from workbench.results.store_columns import Spelling
    from workbench.results.store_csv import write_table

    write_table(sys.stdout.buffer, found, Spelling(found, label_text), found.numbers())


def _table(found: Any) -> str:
    """Numbers first, so that a long pattern does not push them out of line."""
    columns = []
    for name, values in found.numbers().items():
        style = "{:,}" if values.dtype.kind == "i" else "{:.2e}" if name[:2] == "p_" else "{:.6f}"
        cells = [name, *map(style.format, values.tolist())]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) for cell in cells])
    joint = "  " if "itemset" in found.sides else " ⇒ "
    sides = [map(set_text, s.to_tuples(found.catalogue.labels)) for s in found.sides.values()]
    columns.append([joint.join(found.sides), *map(joint.join, zip(*sides, strict=True))])
    return "\n".join(_printable("  ".join(row)) for row in zip(*columns, strict=True))


def _printable(text: str) -> str:
    """A label must not be able to send the terminal a control sequence."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
