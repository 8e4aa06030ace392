"""Collects a table from every run of a batch."""

from __future__ import annotations

import os
import warnings
from collections.abc import Container, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.article.run_records import TableRecord
from workbench.article.table_csv import read_csv
from workbench.article.table_formats import Cells, Column
from workbench.batch.inputs import digest
from workbench.batch.manifests import ListedRun, Manifest, read_listing, read_manifest
from workbench.errors import did_you_mean

if TYPE_CHECKING:
    import pandas as pd

_NAMES_IN_WARNING = 5


class SavedTable(NamedTuple):
    """A table in the folder of a run."""

    folder: Path
    run: Manifest
    record: TableRecord

    @property
    def path(self) -> Path:
        return self.folder / self.record["file"]

    def is_unchanged(self) -> bool:
        return digest(self.path) == self.run["files"][self.path.name]


def gather(out: str | os.PathLike[str], table: str) -> pd.DataFrame:
    """One DataFrame of the table of that name from every finished run of the batch in `out`.

    Its columns are `run`, the parameters, and the table's own. Labels come back as they went in:
    `007` is text, and an itemset is a tuple.
    """
    import pandas as pd

    folder = Path(out).expanduser()
    saved, unfinished = _saved_tables(folder)
    found = [each for each in saved if each.path.stem == table.removesuffix(".csv")]
    if not found:
        names = sorted({each.path.stem for each in saved})
        hint = did_you_mean(table, names) or f" They have: {', '.join(names) or 'none'}."
        raise ValueError(f"No finished run in {folder} has a table {table!r}.{hint}")
    for each in found:
        if not each.is_unchanged():
            raise ValueError(f"{each.path} has changed since its run. Rerun the batch.")
    notebooks = {each.run["notebook"] for each in found}
    if missing := [run["name"] for run in unfinished if run["notebook"] in notebooks]:
        listed = ", ".join(missing[:_NAMES_IN_WARNING])
        more = ", ..." if len(missing) > _NAMES_IN_WARNING else ""
        warnings.warn(f"Left out {len(missing)} unfinished: {listed}{more}", stacklevel=2)
    parameters = dict.fromkeys(name for each in found for name in each.run["parameters"])
    return pd.DataFrame(dict(stacked(found, list(parameters))))


def _saved_tables(out: Path) -> tuple[list[SavedTable], list[ListedRun]]:
    """The tables of the batch's finished runs, and its other runs."""
    listing = read_listing(out)
    if listing is None:
        raise ValueError(f"{out} does not hold the results of a batch.")
    saved = []
    unfinished = []
    for run in listing["runs"]:
        folder = out / run["name"]
        manifest = read_manifest(folder)
        if manifest and manifest["fingerprint"] == run["fingerprint"] and not run["error"]:
            saved += [SavedTable(folder, manifest, record) for record in manifest["tables"]]
        else:
            unfinished.append(run)
    return saved, unfinished


def stacked(
    tables: Sequence[SavedTable], parameters: Sequence[str], rows: int | None = None
) -> list[Column]:
    """The tables one under another, led by the run's name and its `parameters`."""
    runs: list[str] = []
    settings: dict[str, list[object]] = {name: [] for name in parameters}
    body: dict[str, list[object]] = {}
    for table in tables:
        columns = read_csv(table.path, table.record["kinds"], rows)
        length = len(columns[0].cells) if columns else 0
        own: dict[str, Cells] = {}
        for name, values in columns:
            own[_unused(name, own, "_")] = values
        # A column that only some of the tables have is empty in the others.
        for name in own:
            if name not in body:
                body[name] = [None] * len(runs)
        for name, cells in body.items():
            cells += own.get(name) or [None] * length
        for name, cells in settings.items():
            cells += [_hashable(table.run["parameters"].get(name))] * length
        runs += [table.folder.name] * length
    lead = [Column(_unused("run", body | settings, "_name"), runs)]
    for name, cells in settings.items():
        if body.get(name) != cells:
            lead.append(Column(_unused(name, body, "_parameter"), cells))
    return lead + [Column(name, cells) for name, cells in body.items()]


def _unused(name: str, taken: Container[str], suffix: str) -> str:
    while name in taken:
        name += suffix
    return name


def _hashable(value: object) -> object:
    """A list as a tuple, by which pandas can group."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
