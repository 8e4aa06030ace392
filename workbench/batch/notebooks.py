"""Finding and reading notebooks, and writing them with no trace of this machine."""

import re
import sys
import sysconfig
import warnings
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from workbench.errors import did_you_mean

PACKAGE = Path(__file__).parents[1]


def shipped_folder(name: str) -> Path:
    """`notebooks` or `experiments`: inside an installed package, and beside a checkout's."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def find_notebook(name: str | Path, folder: Path) -> Path:
    """The notebook of that name in `folder`, else the shipped one, with or without its number."""
    for spelling in (str(name), f"{name}.ipynb"):
        if (own := folder / Path(spelling).expanduser()).is_file():
            return own.resolve()
    shipped = sorted(shipped_folder("notebooks").glob("*.ipynb"))
    for path in shipped:
        if str(name).removesuffix(".ipynb") in (path.stem, re.sub(r"^\d+-", "", path.stem)):
            return path
    hint = did_you_mean(name, (path.name for path in [*folder.glob("*.ipynb"), *shipped]))
    raise ValueError(f"There is no notebook {str(name)!r}.{hint}")


def read_notebook(path: Path) -> Any:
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


def notebook_bytes(notebook: Any) -> bytes:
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
