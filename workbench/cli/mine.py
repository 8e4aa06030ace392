"""Mine a file for itemsets or rules.

A terminal gets the best rows as a table. A pipe gets all of them as CSV, and notes go to standard
error. --out saves all of them in a file that workbench.read_result reads back, or in a workbook.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.cli.load_arguments import add_reading_arguments, reading_options
from workbench.cli.messages import printable, with_flags
from workbench.errors import InputError
from workbench.labels import label_text, set_text

if TYPE_CHECKING:
    from workbench.catalogue import Catalogue
    from workbench.results import Result


def add_arguments(parser: ArgumentParser) -> None:
    from workbench.cli.miner_arguments import add_miner_arguments, number
    from workbench.mine import FAMILIES

    parser.add_argument("file", metavar="FILE", help="the baskets")
    parser.add_argument(
        "--family",
        type=lambda name: name.lower().replace("-", "_"),
        choices=FAMILIES,
        default="frequent",
        metavar="FAMILY",
        help=f"{', '.join(FAMILIES).replace('_', '-')} (frequent if left out)",
    )
    parser.add_argument(
        "--measures", action="extend", nargs="+", metavar="NAME", help="more columns, such as lift"
    )
    parser.add_argument("--out", metavar="FILE", help="save to a .csv, .parquet or .xlsx file")
    parser.add_argument(
        "--force", action="store_true", help="let --out replace a file that is not a saved result"
    )
    parser.add_argument(
        "--show", type=int, default=25, metavar="N", help="rows to show on a terminal (25)"
    )
    some = parser.add_argument_group("some of the baskets")
    some.add_argument("--where", metavar="QUERY", help="such as \"Country == 'France'\"")
    some.add_argument(
        "--split",
        type=number,
        metavar="SHARE",
        help="mine this share of the baskets, and add _new columns that are counted on the rest",
    )
    some.add_argument(
        "--split-by", metavar="COLUMN", help="keep each value on one side of the split"
    )
    some.add_argument("--seed", type=int, default=0, metavar="N", help="picks the split (0)")
    add_miner_arguments(parser)
    add_reading_arguments(parser)


def run(args: Namespace) -> int:
    from workbench.cli.miner_arguments import miner_options, typed_label
    from workbench.mine import FAMILIES

    family = FAMILIES[args.family]
    options = miner_options(args, family)
    other_files = [name for name in options if family.arguments[name].kind == "baskets"]
    if args.out is not None:
        _check_destination(args, [options[name] for name in other_files])

    db, held_out = _split(_load(args.file, args), args)
    for name, value in options.items():
        if name in other_files:
            options[name] = _load(value, args)
        elif family.arguments[name].kind == "items":
            options[name] = [typed_label(text, db) for text in value]
    found = family.miner(db, **options)
    if args.measures:
        found = found.with_measures(*",".join(args.measures).split(","))
    if held_out is not None:
        found = _with_new_columns(found, held_out)

    outcome = _deliver(found, args)
    for line in [*db.notes, f"{outcome}. {with_flags(found.why_empty or '', vars(args))}".strip()]:
        print(printable(line), file=sys.stderr)
    return 0


def _load(file: str, args: Namespace) -> Catalogue:
    from workbench.loading import load

    reading = reading_options(args)
    if args.where or args.split_by or set(args.within or ()) - {"size"}:
        reading.setdefault("keep", True)
    db = load(file, **reading)
    return db.where(args.where) if args.where else db


def _split(db: Catalogue, args: Namespace) -> tuple[Catalogue, Catalogue | None]:
    from workbench.measures.strata import local_baskets

    if args.split is None and args.split_by is None:
        return db, None
    share = 0.5 if args.split is None else args.split
    return local_baskets(db, "--split").split(share, seed=args.seed, by=args.split_by)


def _with_new_columns(found: Result, held_out: Catalogue) -> Result:
    from workbench.patterns import Rows

    new = {f"{name}_new": values for name, values in found.evaluate(held_out).numbers().items()}
    return found.from_rows(found.origin, Rows(found.sides, found.columns | new))


def _check_destination(args: Namespace, other_inputs: list[str]) -> None:
    """Refuse before the work, and not after it."""
    from workbench.results.reopen import read_result

    target = Path(args.out).expanduser()
    if target.suffix.lower() not in (".csv", ".parquet", ".xlsx"):
        raise ValueError(f"End the name {args.out} in .xlsx, .parquet or .csv, to pick its format.")
    if not target.exists():
        return
    for name in filter(None, [args.file, args.lookup, args.join, *other_inputs]):
        source = Path(name).expanduser()
        if source.exists() and source.samefile(target):
            raise ValueError(f"--out would overwrite the input, {name}. Name another file.")
    if not args.force and target.stat().st_size:
        try:
            read_result(target)
        except InputError:
            raise ValueError(
                f"{args.out} exists, and is not a saved result. Name another file, or add --force."
            ) from None


def _deliver(found: Result, args: Namespace) -> str:
    """Save, pipe or print the patterns, and say what became of them."""
    from workbench.results.display import size_text, summary_lines
    from workbench.results.store_columns import Spelling
    from workbench.results.store_csv import write_table

    outcome = f"{size_text(found)} in {len(found.catalogue):,} baskets"
    if args.out is not None:
        write = found.to_excel if args.out.lower().endswith(".xlsx") else found.save
        write(args.out)
        outcome += f", saved in {args.out}"
    elif not sys.stdout.isatty():
        write_table(sys.stdout.buffer, found, Spelling(found, label_text), found.numbers())
    elif len(found):
        print(_table(found.head(args.show)), flush=True)
        if args.show < len(found):
            outcome = f"The best {args.show:,} of {outcome}; --out saves them all"
    return "; ".join([outcome, *summary_lines(found)])


def _table(found: Result) -> str:
    """Numbers first, so that a long pattern does not push them out of line."""
    columns = []
    for name, values in found.numbers().items():
        if values.dtype.kind == "i":
            style = "{:,}"
        else:
            style = "{:.2e}" if name.startswith("p_") else "{:.6f}"
        cells = [name, *map(style.format, values.tolist())]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) for cell in cells])
    joint = "  " if "itemset" in found.sides else " ⇒ "
    sides = [map(set_text, s.to_tuples(found.catalogue.labels)) for s in found.sides.values()]
    columns.append([joint.join(found.sides), *map(joint.join, zip(*sides, strict=True))])
    return "\n".join(printable("  ".join(row)) for row in zip(*columns, strict=True))
