"""Results on disk: a run's folder appears whole, and only the workbench's own files are removed.

A manifest lists the files of its folder, and so says which are ours. While files are being moved
it goes under another name, so that a folder that a kill interrupts is never taken for complete.
If a file cannot be moved, as on Windows while a program has it open, all are moved back.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from workbench.batch.inputs import STATE_FOLDER, digest
from workbench.batch.manifests import MANIFEST, Manifest, read_manifest

_IN_TRANSIT = ".manifest-in-transit.json"

# A file's present path, and its new one.
Move = tuple[Path, Path]


class FileInUse(ValueError):
    """A file could not be moved, and its folder is as it was."""


def is_intact(folder: Path, manifest: Manifest) -> bool:
    """Whether the run's results are as it left them. Users are free to edit its notebook."""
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
        _empty(drafts)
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


def unused_name(path: Path, mark: str) -> Path:
    """The first of NAME.MARK-1.EXT, NAME.MARK-2.EXT and so on that does not exist."""
    names = (path.with_stem(f"{path.stem}.{mark}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def publish(draft: Path, folder: Path) -> None:
    """Make a finished run the content of `folder`, beside any files that others put there."""
    names = list(_own_files(draft))
    check_free(folder, [*names, MANIFEST])
    if not folder.exists():
        draft.rename(folder)
        return
    replaced = draft.with_name(f".{draft.name}")
    _empty(replaced)
    _move_all(
        [
            *_moves_out_of(folder, replaced),
            (draft / MANIFEST, folder / _IN_TRANSIT),
            *((draft / name, folder / name) for name in names),
            (folder / _IN_TRANSIT, folder / MANIFEST),
        ]
    )
    shutil.rmtree(replaced, ignore_errors=True)
    shutil.rmtree(draft, ignore_errors=True)


def withdraw(folder: Path, keep_in: Path) -> None:
    """Move a run from its folder to `keep_in`."""
    if moves := _moves_out_of(folder, keep_in):
        _empty(keep_in)
        _move_all(moves)
        with suppress(OSError):
            folder.rmdir()


def _moves_out_of(folder: Path, keep_in: Path) -> list[Move]:
    """The moves that take a run away. A file that was edited stays, as NAME.edited-1.EXT."""
    files = _own_files(folder)
    if not files:
        return []
    moves = [(folder / MANIFEST, folder / _IN_TRANSIT)] if read_manifest(folder) else []
    for name, written in files.items():
        path = folder / name
        if path.exists():
            with _in_use(path):
                is_edited = digest(path) != written
            moves.append((path, unused_name(path, "edited") if is_edited else keep_in / name))
    return [*moves, (folder / _IN_TRANSIT, keep_in / MANIFEST)]


def _move_all(moves: list[Move]) -> None:
    """Make every move, or none."""
    done: list[Move] = []
    try:
        for source, target in moves:
            with _in_use(source):
                source.replace(target)
            done.append((source, target))
    except (FileInUse, OSError):
        for source, target in reversed(done):
            target.replace(source)
        raise


@contextmanager
def _in_use(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise FileInUse(
            f"Cannot replace {path}: it is open in another program, or protected. Close it and run "
            "again. The earlier results are unchanged."
        ) from None


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)


def _own_files(folder: Path) -> dict[str, str]:
    manifest = read_manifest(folder) or read_manifest(folder, _IN_TRANSIT)
    files = manifest["files"] if manifest else {}
    return {name: written for name, written in files.items() if Path(name).name == name}
