"""Which files a run depends on, and digests that tell when they change."""

import ast
import hashlib
import os
import site
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from workbench.batch.notebooks import PACKAGE
from workbench.batch.parameters import parse

STATE_FOLDER = ".workbench"
_DATA_SUFFIXES = {".arff", ".csv", ".dat", ".gz", ".json", ".jsonl", ".npy", ".npz", ".parquet"}
_DATA_SUFFIXES |= {".pickle", ".pkl", ".py", ".spmf", ".tsv", ".txt", ".xls", ".xlsx", ".yaml"}


def file_digest(path: Path) -> str:
    status = path.stat()
    return _file_digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _file_digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's files without the hidden ones and Python's caches."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not _is_hidden(name)]
        found += [Path(folder, name) for name in names if not _is_hidden(name)]
    return sorted(file for file in found if file.is_file())


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def digest(path: Path) -> str | None:
    """The SHA-256 of a file, or of a folder's names and contents. None if there is neither."""
    if not path.is_dir():
        return file_digest(path) if path.is_file() else None
    listing = [(file.relative_to(path).as_posix(), file_digest(file)) for file in files_in(path)]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


@cache
def package_digest() -> str:
    """A digest of the package's code and templates, however it was checked out or installed."""
    listing = []
    for file in files_in(PACKAGE):
        if file.suffix in (".py", ".html", ".css", ".js"):
            # Git gives files other line endings on Windows.
            content = file.read_bytes().replace(b"\r\n", b"\n")
            name = file.relative_to(PACKAGE).as_posix()
            listing.append((name, hashlib.sha256(content).hexdigest()))
    return hashlib.sha256(repr(sorted(listing)).encode()).hexdigest()


def locate(name: str, cwd: Path) -> Path:
    return Path(os.path.normpath(cwd / os.path.expanduser(name)))


def named_in_values(value: object, cwd: Path) -> Iterator[str]:
    """The texts within a parameter's value that name a file or a folder, or match some files."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from named_in_values(part, cwd)
    elif isinstance(value, str):
        path = locate(value, cwd)
        # "", "." and "/" are more often separators than data, and hold the results themselves.
        if os.path.isfile(path) or (os.path.isdir(path) and not cwd.is_relative_to(path)):
            yield value
        else:
            yield from _matching_data(value, cwd)


def named_in_code(texts: Iterable[str], cwd: Path) -> Iterator[str]:
    """The files that the texts name or match. A folder's name is too often just a word."""
    for text in texts:
        if os.path.isfile(locate(text, cwd)):
            yield text
        elif "**" not in text:  # The end of an f-string, "/**/*.csv", would search the whole disk.
            yield from _matching_data(text, cwd)


def _matching_data(text: str, cwd: Path) -> list[str]:
    path = locate(text, cwd)
    return matching(text, cwd) if "*" in path.name and path.suffix in _DATA_SUFFIXES else []


def matching(pattern: str, cwd: Path) -> list[str]:
    from glob import glob

    return sorted(glob(os.path.expanduser(pattern), root_dir=cwd, recursive=True))


def strings_in(sources: Iterable[str]) -> frozenset[str]:
    """The string constants in some code, any of which may name a file."""
    constants = (node.value for node in _nodes(sources) if isinstance(node, ast.Constant))
    return frozenset(value for value in constants if isinstance(value, str))


def imports_in(sources: Iterable[str]) -> frozenset[str]:
    """The top-level modules that some code imports."""
    modules: set[str] = set()
    for node in _nodes(sources):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.add(node.module)
    return frozenset(module.partition(".")[0] for module in modules)


def _nodes(sources: Iterable[str]) -> Iterator[ast.AST]:
    for source in sources:
        yield from ast.walk(parse(source))


def local_modules(modules: Iterable[str], cwd: Path, home: Path) -> list[str]:
    """The user's own modules among those imported, and those that they import in turn."""
    found, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        for path in (folder / f"{module}{end}" for folder in (cwd, home) for end in (".py", "")):
            is_module = path.is_file() if path.suffix else (path / "__init__.py").is_file()
            if is_module and path != PACKAGE and path not in found:
                found.add(path)
                sources = (file for file in files_in(path) if file.suffix == ".py")
                waiting += imports_in(file.read_text("utf-8", "replace") for file in sources)
    return [relative_name(path, cwd) for path in found]


def seen_reading(opened: dict[Path, bool], cwd: Path, home: Path) -> Iterator[str]:
    """The user's files and folders among all that a kernel opened, mostly for its libraries."""
    libraries = (sys.prefix, sys.base_prefix, site.getusersitepackages(), str(PACKAGE))
    for path, written in opened.items():
        if path.suffix == ".pyc" and path.parent.name == "__pycache__":
            path, written = Path(source_from_cache(str(path))), False
        if written or any(map(path.is_relative_to, libraries)) or not os.path.exists(path):
            continue
        if not path.is_file() and (path in (cwd, home) or not {cwd, home} & {*path.parents}):
            continue  # Python lists its own folders on every import.
        name = Path(relative_name(path, cwd))
        if any(part.endswith(("-packages", ".egg-info")) for part in name.parts):
            continue
        if any(part != ".." and _is_hidden(part) for part in name.parts):
            continue
        if path.is_relative_to(cwd) or path.is_relative_to(home) or path.suffix in _DATA_SUFFIXES:
            yield name.as_posix()


def relative_name(path: Path, cwd: Path) -> str:
    return Path(os.path.relpath(path, cwd) if path.drive == cwd.drive else path).as_posix()
