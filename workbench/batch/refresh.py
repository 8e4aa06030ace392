"""Reruns notebooks in place, for committing: `python -m workbench.batch.refresh NOTEBOOK...`."""

import re
import sys
from pathlib import Path

from workbench.batch.execution import execute
from workbench.batch.jobs import RunFailed
from workbench.batch.notebooks import machine_folders, notebook_bytes, read_notebook
from workbench.files import replacing


def refresh(path: Path) -> None:
    """Store fresh outputs in a notebook. Its warnings are printed, and not stored."""
    notebook, folder = read_notebook(path), path.resolve().parent
    execute(notebook, folder, folder, {})
    for cell in notebook.cells:
        for output in [out for out in cell.get("outputs", ()) if out.get("name") == "stderr"]:
            print(output.text, end="", file=sys.stderr)
            cell.outputs.remove(output)
    content = notebook_bytes(notebook)
    for folder_name in machine_folders():
        if re.search(rf"(?<![\w+/]){re.escape(folder_name)}", content.decode()):
            raise ValueError(f"It mentions {folder_name}, a folder of this machine.")
    with replacing(path) as file:
        file.write(content)


def main(names: list[str]) -> int:
    failures = 0
    for name in names:
        try:
            refresh(Path(name))
            print(f"Refreshed {name}")
        except (ValueError, OSError) as error:
            failures += 1
            details = error.details if isinstance(error, RunFailed) else ""
            print(f"{details}\n{name} was left as it was. {error}".strip(), file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
