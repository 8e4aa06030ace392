"""Collects a table from every run of a batch."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.article import table_formats
from workbench.batch import folders
from workbench.batch.inputs import digest
from workbench.errors import did_you_mean

LISTING = "batch.json"

# A run's name, its manifest, and the manifest's entry for one table.
Found = tuple[str, dict[str, Any], dict[str, Any]]


def read_listing(out: Path) -> dict[str, Any] | None:
    return folders.read_record(out / LISTING, "workbench batch")


def gather(out: str | os.PathLike[str], table: str) -> Any:
    """One DataFrame of the table of that name from every finished run of the batch in `out`.

    Its columns are `run`, the parameters, and the table's own. Labels come back as they went in:
    `007` is text, and an itemset is a tuple.
    """
    import pandas as pd

    folder, file = Path(out).expanduser(), table.removesuffix(".csv") + ".csv"
    listing = read_listing(folder)
    if listing is None:
        raise ValueError(f"{folder} does not hold the results of a batch.")
    saved: list[Found] = []
    unfinished = []
    for run in listing["runs"]:
        manifest = folders.read_manifest(folder / run["name"])
        if manifest and manifest["fingerprint"] == run["fingerprint"]:
            saved += [(run["name"], manifest, entry) for entry in manifest["tables"]]
        else:
            unfinished.append(run)
    found = [part for part in saved if part[2]["file"] == file]
    if not found:
        names = sorted({entry["file"].removesuffix(".csv") for _, _, entry in saved})
        hint = did_you_mean(table, names) or f" They have: {', '.join(names) or 'none'}."
        raise ValueError(f"No finished run in {folder} has a table {table!r}.{hint}")
    for name, manifest, _ in found:
        if digest(folder / name / file) != manifest["files"][file]:
            raise ValueError(f"{folder / name / file} has changed since its run. Rerun the batch.")
    notebooks = {manifest["notebook"] for _, manifest, _ in found}
    if missing := [run["name"] for run in unfinished if run["notebook"] in notebooks]:
        listed = ", ".join(missing[:5]) + ", ..." * (len(missing) > 5)
        warnings.warn(f"Left out {len(missing)} unfinished: {listed}", stacklevel=2)
    parameters = dict.fromkeys(key for _, manifest, _ in found for key in manifest["parameters"])
    return pd.DataFrame(dict(stacked(folder, found, list(parameters))))


def varying(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """The parameters whose value is not the same in all runs."""
    names = dict.fromkeys(name for setting in settings for name in setting)
    return [name for name in names if len({repr(setting.get(name)) for setting in settings}) > 1]


def stacked(
    out: Path, found: Sequence[Found], parameters: Sequence[str], rows: int | None = None
) -> list[table_formats.Column]:
    """The runs' tables one under another, led by the run's name and its `parameters`."""
    runs: list[str] = []
    settings: dict[str, list[Any]] = {name: [] for name in parameters}
    body: dict[str, list[Any]] = {}
    for name, manifest, entry in found:
        columns = table_formats.read_csv(out / name / entry["file"], entry["kinds"], rows)
        start, length = len(runs), len(columns[0].cells) if columns else 0
        runs += [name] * length
        for key, cells in settings.items():
            cells += [_hashable(manifest["parameters"].get(key))] * length
        own: dict[str, Sequence[Any]] = {}
        for heading, values in columns:
            own[_unused(heading, own, "_")] = values
        body.update({heading: [None] * start for heading in own if heading not in body})
        for heading, cells in body.items():
            cells += own.get(heading) or [None] * length
    lead = [table_formats.Column(_unused("run", body | settings, "_name"), runs)]
    for key, cells in settings.items():
        if body.get(key) != cells:
            lead.append(table_formats.Column(_unused(key, body, "_parameter"), cells))
    return lead + [table_formats.Column(*column) for column in body.items()]


def _unused(name: str, taken: Mapping[str, Any], suffix: str) -> str:
    return _unused(name + suffix, taken, suffix) if name in taken else name


def _hashable(value: Any) -> Any:
    """A list as a tuple, by which pandas can group."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
