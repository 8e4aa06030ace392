"""Write a report on a file of baskets: what goes together, what keeps apart, and the best rules.

The folder gets report.html, its tables as CSV, and report.ipynb, in which to carry on.
"""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from workbench.cli.load_arguments import add_reading_arguments, reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the baskets")
    parser.add_argument("--out", metavar="DIR", help="where to write (NAME-report if left out)")
    parser.add_argument(
        "--alpha", type=float, help="the accepted risk of reporting chance as a pattern (0.05)"
    )
    parser.add_argument(
        "--min-count", type=int, metavar="N", help="the fewest baskets that a pattern must be in"
    )
    parser.add_argument("--top", type=int, metavar="N", help="the most rows in each list (30)")
    add_reading_arguments(parser)


def run(args: Namespace) -> int:
    from workbench.batch import RunFailed, run_notebook

    reading = reading_options(args)
    # Full paths let the notebook find its files when it is opened in the report's folder.
    reading |= {name: _full(reading[name]) for name in ("lookup", "join") if name in reading}
    chosen = {name: getattr(args, name) for name in ("alpha", "min_count", "top")}
    parameters = {"source": _full(args.file), "reading": reading}
    parameters |= {name: value for name, value in chosen.items() if value is not None}
    out = args.out or Path(Path(args.file).name.removesuffix(".gz")).stem + "-report"
    if sys.stderr.isatty():
        print(f"Reading and mining {args.file} ...", file=sys.stderr)
    try:
        page = run_notebook("report", parameters, out)
    except RunFailed as failure:
        if failure.kind not in ("InputError", "TooManyPatterns", "ValueError"):
            raise
        raise ValueError(str(failure).removeprefix(f"{failure.kind}: ")) from None
    _hide_folders(page, [parameters["source"], reading.get("lookup"), reading.get("join")])
    print(page)
    return 0


def _hide_folders(page: Path, paths: list[Any]) -> None:
    """The page gets passed on, and a folder's name may tell of its owner or a client."""
    from workbench.batch import folders, inputs

    html = page.read_bytes().decode()
    for path in map(Path, filter(None, paths)):
        # The page quotes a path as Python, JSON and HTML do, each with escapes of its own.
        folder = str(path).removesuffix(path.name)
        html = re.sub(f"{_quoted(folder)}(?={_quoted(path.name)})", "", html)
    page.write_bytes(html.encode())
    manifest = folders.read_manifest(page.parent)
    assert manifest is not None
    manifest["files"][page.name] = inputs.digest(page)
    folders.write_record(page.with_name(folders.MANIFEST), manifest["kind"], manifest)


def _quoted(text: str) -> str:
    """A pattern for the text, in which any mark may be escaped."""
    escape = r"(?:</?span[^<>]*>|\\)*"
    return "".join(
        c
        if c.isalnum()
        else re.escape(c)
        if c in "/ ._-"
        else rf"{escape}(?:{re.escape(c)}|&#?\w+;){escape}"
        for c in text
    )


def _full(path: str) -> str:
    return str(Path(path).expanduser().absolute())
