"""Finding and reading notebooks, and writing them with no trace of this machine."""

from __future__ import annotations

import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

from workbench.article.run_records import RECORD_KEY
from workbench.errors import did_you_mean

if TYPE_CHECKING:
    from nbformat import NotebookNode

PACKAGE = Path(__file__).parents[1]


def shipped_folder(name: str) -> Path:
    """`notebooks` or `experiments`: inside an installed package, and beside a checkout's."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def find_notebook(name: str | Path, folders: list[Path]) -> Path:
    """The notebook of that name in the first of `folders` that has one, else the shipped one.

    A name may leave off the suffix, and a leading number such as `01-`.
    """
    known = []
    for folder in [*folders, shipped_folder("notebooks")]:
        if (path := folder / Path(name).expanduser()).is_file():
            return path.resolve()
        for other in sorted(path.parent.glob("*.ipynb")):
            if path.name.removesuffix(".ipynb") in (other.stem, re.sub(r"^\d+-", "", other.stem)):
                return other.resolve()
            known.append(other.name)
    raise ValueError(f"There is no notebook {str(name)!r}.{did_you_mean(Path(name).name, known)}")


def read_notebook(path: Path) -> NotebookNode:
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.read(path, as_version=4, capture_validation_error={})
    except (ValueError, AttributeError, LookupError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path.name} is not a Jupyter notebook.") from None
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise ValueError(f"{path.name} is written in {language}; only Python notebooks can run.")
    return notebook


def outputs_of(notebook: NotebookNode) -> Iterator[NotebookNode]:
    for cell in notebook.cells:
        yield from cell.get("outputs", ())


def records_in(notebook: NotebookNode, kind: str) -> list[Any]:
    """What the article's elements of one kind, such as "table", left in the outputs."""
    records = (output.get("metadata", {}).get(RECORD_KEY, {}) for output in outputs_of(notebook))
    return [record[kind] for record in records if kind in record]


def notebook_bytes(notebook: NotebookNode) -> bytes:
    import nbformat

    return (nbformat.v4.writes(notebook) + "\n").encode(errors="replace")


def without_machine_paths(text: str) -> str:
    """A warning or a traceback, with the folders of this installation left out of its paths."""
    folders = {*map(sysconfig.get_path, ("purelib", "platlib", "stdlib")), str(PACKAGE.parent)}
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(rf"(?<![\w/]){re.escape(folder)}[/\\]", "", text)
    return re.sub(rf"{re.escape(gettempdir())}[/\\]ipykernel_\d+[/\\]\d+\.py", "cell", text)


def machine_folders() -> list[str]:
    """The folders that a committed notebook must not mention."""
    folders = (Path.home(), PACKAGE.parent, Path(sys.prefix), Path(gettempdir()))
    return [f"{folder}/" for folder in folders if folder != folder.parent]
