"""What is timed: a family at a threshold on a data set."""

import csv
import gzip
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import workbench as wb

PAPER = "paper"
PAPER_LEVELS = 1.19, 1.1, 1.05, 1.033
# Where no threshold is given, the profile picks the one that gives about this many patterns.
SIZE = 100_000


@dataclass(frozen=True)
class Cell:
    data: str
    family: str
    min_count: int | None = None
    min_confidence: float | None = None
    level: float | None = None
    expected: int | None = None

    @property
    def thresholds(self) -> dict[str, float]:
        names = "min_count", "min_confidence", "level"
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def __str__(self) -> str:
        return " ".join(map(str, [self.data, self.family, *self.thresholds.values()]))


def prepare(folder: Path | None, scratch: Path) -> dict[str, Path]:
    """Each data set as a plain FIMI file: the folder's, or generated ones, and the paper's."""
    generated = {PAPER: wb.corrupt(wb.quest(seed=0), probability=0.15, seed=0)}
    if folder is None:
        generated["dense"] = _dense(5_000, 30)
    files = {name: scratch / f"{name}.dat" for name in generated}
    for name, db in generated.items():
        rows = np.split(db.indices, db.indptr[1:-1])
        files[name].write_text("".join(" ".join(map(str, row)) + "\n" for row in rows if len(row)))
    for source in sorted([*folder.glob("*.dat"), *folder.glob("*.dat.gz")] if folder else []):
        name = source.name.partition(".dat")[0]
        files[name] = scratch / f"{name}.dat"
        opener = gzip.open if source.suffix == ".gz" else open
        with opener(source, "rb") as packed, open(files[name], "wb") as plain:
            shutil.copyfileobj(packed, plain)
    return files


def _dense(n_baskets: int, n_columns: int) -> wb.Transactions:
    """A table of three-valued columns, each of which mostly follows one of five hidden ones."""
    random = np.random.default_rng(0)
    hidden, noise = random.choice(3, (2, n_baskets, n_columns), p=[0.7, 0.2, 0.1])
    follows = random.random((n_baskets, n_columns)) < np.linspace(0.5, 0.99, n_columns)
    values = np.where(follows, hidden[:, np.arange(n_columns) % 5], noise)
    return wb.load((values + 3 * np.arange(n_columns)).tolist())


def cells_of(name: str, file: Path, folder: Path | None) -> Iterator[Cell]:
    """The cells that the folder's `expected.tsv` lists for a data set, or else profiled ones."""
    listed = []
    if folder and (folder / "expected.tsv").exists():
        with open(folder / "expected.tsv", encoding="utf-8") as table:
            listed = list(csv.DictReader(table, delimiter="\t"))
    for row in listed:
        if row["data"] == name:
            confidence = float(row["min_confidence"]) if row["min_confidence"] else None
            yield Cell(
                name, row["family"], int(row["min_count"]), confidence, None, int(row["patterns"])
            )
    db = wb.load(file)
    for family in () if listed else ("frequent", "closed", "maximal", "non_derivable", "rules"):
        sized = "frequent" if family == "rules" else family
        size = SIZE * (10 if family in ("frequent", "closed") else 1)
        if min_count := wb.profile(db, sized, limit=size).threshold_for(size).get("min_count"):
            yield Cell(name, family, min_count, 0.8 if family == "rules" else None)
    if name == PAPER:
        yield from (Cell(name, "collective", level=level) for level in PAPER_LEVELS)
    elif not name.startswith("T"):  # The T sets are synthetic, like the paper's own.
        # Items seen once, in one basket, tie at infinity, so even the best may be very many.
        for size in (SIZE, 10 * SIZE):
            fitting = wb.profile(db, "collective", limit=size, verify=False).threshold_for(size)
            if "level" in fitting:
                yield Cell(name, "collective", level=fitting["level"])
                break
