"""Copy the shipped notebooks and batch files into a folder, for editing.

A file that is already there is never overwritten.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="gets notebooks/ and experiments/")


def run(args: argparse.Namespace) -> int:
    from workbench.batch.notebooks import shipped_folder

    folder, copied = Path(args.folder).expanduser(), 0
    for part, pattern in (("notebooks", "*.ipynb"), ("experiments", "*.yaml")):
        (folder / part).mkdir(parents=True, exist_ok=True)
        for source in sorted(shipped_folder(part).glob(pattern)):
            try:
                with (folder / part / source.name).open("xb") as file:
                    file.write(source.read_bytes())
                copied += 1
            except FileExistsError:
                print(f"Kept your {folder / part / source.name}")
    print(f"Copied {copied} files to {folder}. In that folder, `workbench run paper` runs them.")
    return 0
