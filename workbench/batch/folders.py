"""Results on disk: a run's folder appears whole, and only the workbench's own files are removed.

A manifest lists the files of its folder, and so says which are ours. While files are being moved
it goes under another name, so that a folder that a kill interrupts is never taken for complete.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from workbench.batch.inputs import STATE_FOLDER, digest
from workbench.files import replacing

FORMAT = 1
MANIFEST = "manifest.json"
_IN_TRANSIT = ".manifest-in-transit.json"


def write_record(path: Path, kind: str, record: dict[str, Any]) -> None:
    text = json.dumps({"kind": kind, "format": FORMAT, **record}, indent=1, ensure_ascii=False)
    with replacing(path) as file:
        file.write(f"{text}\n".encode(errors="backslashreplace"))


def read_record(path: Path, kind: str) -> dict[str, Any] | None:
    """What `write_record` saved, or None if the file is missing or is someone else's."""
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    if not isinstance(record, dict) or record.get("kind") != kind:
        return None
    if record["format"] > FORMAT:
        raise ValueError(f"{path} was written by a later release of the workbench. Upgrade it.")
    return record


def read_manifest(folder: Path, name: str = MANIFEST) -> dict[str, Any] | None:
    return read_record(folder / name, "workbench run")


def is_intact(folder: Path, manifest: dict[str, Any]) -> bool:
    """Whether the run's results are as it left them. Its notebook is there to be carried on."""
    return all(
        digest(folder / name) == written or (name.endswith(".ipynb") and (folder / name).exists())
        for name, written in manifest["files"].items()
    )


@contextmanager
def locked(out: Path) -> Iterator[Path]:
    """Hold `out` against other writers. Yields an empty folder within it, for unfinished runs."""
    from filelock import FileLock, Timeout

    if out.exists() and not out.is_dir():
        raise ValueError(f"Cannot write to {out}: it is a file, not a folder.")
    state = out / STATE_FOLDER
    state.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(state / "lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"Another batch is writing to {out}. Wait, or use --out.") from None
    with held:
        (state / ".gitignore").write_text("*\n")
        drafts = state / "unfinished"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(exist_ok=True)
        try:
            yield drafts
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def check_free(folder: Path, names: list[str]) -> None:
    """Refuse to take the place of a file that the workbench did not write."""
    if folder.exists() and not folder.is_dir():
        raise in_the_way(folder)
    ours = _own_files(folder)
    for name in names:
        is_ours = read_manifest(folder) if name == MANIFEST else name in ours
        if (folder / name).exists() and not is_ours:
            raise in_the_way(folder / name)


def in_the_way(path: Path) -> ValueError:
    return ValueError(f"{path} was not written by the workbench. Move it, or use another folder.")


def publish(draft: Path, folder: Path) -> None:
    """Make a finished run the content of `folder`, beside any files that others put there."""
    names = list(_own_files(draft))
    check_free(folder, [*names, MANIFEST])
    withdraw(folder)
    if not folder.exists():
        draft.rename(folder)
        return
    (draft / MANIFEST).replace(folder / _IN_TRANSIT)
    for name in names:
        (draft / name).replace(folder / name)
    (folder / _IN_TRANSIT).replace(folder / MANIFEST)
    shutil.rmtree(draft)


def withdraw(folder: Path, keep_in: Path | None = None) -> None:
    """Take a run out of its folder. A file that was edited since stays, as NAME.edited-1.EXT."""
    files = _own_files(folder)
    if not files:
        return
    if read_manifest(folder):
        (folder / MANIFEST).replace(folder / _IN_TRANSIT)
    if keep_in:
        shutil.rmtree(keep_in, ignore_errors=True)
        keep_in.mkdir(parents=True)
    for name, written in files.items():
        path = folder / name
        if not path.exists():
            continue
        if digest(path) != written:
            spare = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
            path.rename(next(other for other in spare if not other.exists()))
        elif keep_in:
            path.rename(keep_in / name)
        else:
            path.unlink()
    if keep_in:
        (folder / _IN_TRANSIT).rename(keep_in / MANIFEST)
    else:
        (folder / _IN_TRANSIT).unlink()
    with suppress(OSError):
        folder.rmdir()


def _own_files(folder: Path) -> dict[str, str]:
    manifest = read_manifest(folder) or read_manifest(folder, _IN_TRANSIT) or {"files": {}}
    return {name: written for name, written in manifest["files"].items() if Path(name).name == name}
