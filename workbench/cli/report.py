"""Write a report on a file of baskets: what goes together, what keeps apart, and the best rules.

The folder gets report.html, its tables as CSV, and report.ipynb, in which to carry on.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from workbench.cli.load_arguments import add_reading_arguments, reading_options

_SETTINGS = ("alpha", "min_count", "top", "where", "exclude", "by", "noun")
_OPTIONS_THAT_ARE_FILES = ("lookup", "join")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the baskets")
    parser.add_argument("--out", metavar="DIR", help="where to write (NAME-report if left out)")
    parser.add_argument(
        "--where", metavar="QUERY", help="only these baskets, as in \"Country == 'France'\""
    )
    parser.add_argument(
        "--exclude",
        action="extend",
        nargs="+",
        metavar="ITEM",
        help="items, such as postage, or columns of a table, to leave out",
    )
    parser.add_argument(
        "--by", metavar="COLUMN", help="add what differs between its countries, shops or months"
    )
    parser.add_argument(
        "--noun", metavar="PLURAL", help="what to call the baskets, such as people or orders"
    )
    parser.add_argument(
        "--alpha", type=float, help="the accepted risk of reporting chance as a pattern (0.05)"
    )
    parser.add_argument(
        "--min-count", type=int, metavar="N", help="the fewest baskets that a pattern must be in"
    )
    parser.add_argument("--top", type=int, metavar="N", help="the rows that each list shows (30)")
    add_reading_arguments(parser)


def run(args: Namespace) -> int:
    from workbench.batch import RunFailed, run_notebook
    from workbench.cli.compile_ahead import compiling_ahead

    reading = {"keep": True, "price": True} | reading_options(args)
    files = {name: Path(path) for name in _OPTIONS_THAT_ARE_FILES if (path := getattr(args, name))}
    source = Path(args.file)
    # Full paths let the notebook find its files when it is opened in the report's folder.
    parameters = {
        "source": _full(source),
        "reading": reading | {name: _full(path) for name, path in files.items()},
        **{name: value for name in _SETTINGS if (value := getattr(args, name)) is not None},
    }
    # The page gets passed on, and a folder's name may tell of its owner or a client.
    shown = {
        "source": source.name,
        "reading": reading | {name: path.name for name, path in files.items()},
    }
    out = args.out or Path(source.name.removesuffix(".gz")).stem + "-report"
    if sys.stderr.isatty():
        print(f"Reading and mining {args.file} ...", file=sys.stderr)
    try:
        with compiling_ahead():
            page = run_notebook("report", parameters, out, shown=shown)
    except RunFailed as failure:
        if failure.kind not in ("InputError", "TooManyPatterns", "ValueError"):
            raise
        raise ValueError(str(failure).removeprefix(f"{failure.kind}: ")) from None
    print(page)
    return 0


def _full(path: Path) -> str:
    return str(path.expanduser().absolute())
