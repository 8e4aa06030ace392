"""The records that a batch stores: a manifest for each run, and a listing of the runs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NotRequired, TypedDict, cast

from workbench.article.run_records import ClaimRecord, FigureRecord, TableRecord
from workbench.files import replacing

FORMAT = 1
MANIFEST = "manifest.json"
LISTING = "batch.json"
_RUN_KIND = "workbench run"
_BATCH_KIND = "workbench batch"


class Manifest(TypedDict):
    """What made a run, and what it wrote. docs/batches.md describes each field."""

    name: str
    notebook: str
    title: str
    parameters: dict[str, object]
    seeds: dict[str, object]
    inputs: dict[str, str | None]
    written: list[str]
    fingerprint: str
    notebook_digest: str
    package_digest: str
    versions: dict[str, str]
    started: str
    duration: float
    threads: int
    tables: list[TableRecord]
    figures: list[FigureRecord]
    claims: list[ClaimRecord]
    conclusions: NotRequired[list[str]]
    files: dict[str, str]


class ListedRun(TypedDict):
    name: str
    notebook: str
    fingerprint: str
    status: str
    error: str


class Listing(TypedDict):
    title: str
    runs: list[ListedRun]


def read_manifest(folder: Path, name: str = MANIFEST) -> Manifest | None:
    return cast(Manifest | None, _read(folder / name, _RUN_KIND))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    _write(folder / MANIFEST, _RUN_KIND, manifest)


def read_listing(out: Path) -> Listing | None:
    return cast(Listing | None, _read(out / LISTING, _BATCH_KIND))


def write_listing(out: Path, listing: Listing) -> None:
    _write(out / LISTING, _BATCH_KIND, listing)


def _write(path: Path, kind: str, record: Mapping[str, object]) -> None:
    text = json.dumps({"kind": kind, "format": FORMAT, **record}, indent=1, ensure_ascii=False)
    with replacing(path) as file:
        file.write(f"{text}\n".encode(errors="backslashreplace"))


def _read(path: Path, kind: str) -> object:
    """What `_write` saved, or None if the file is missing or is someone else's."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    if not isinstance(record, dict) or record.get("kind") != kind:
        return None
    if record["format"] > FORMAT:
        raise ValueError(f"{path} was written by a later release of the workbench. Upgrade it.")
    return record
