"""One run to be made: a notebook, its parameters, and the files that it depends on."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.batch import inputs
from workbench.batch.notebooks import read_notebook
from workbench.batch.parameters import declaration


class RunFailed(ValueError):
    """A run did not finish. `details` holds the traceback, and `kind` the exception's name."""

    def __init__(self, message: str, details: str = "", kind: str = "") -> None:
        super().__init__(message)
        self.details = details
        self.kind = kind


class Source:
    """A notebook, read once however many runs use it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notebook = read_notebook(path)
        self.declared = declaration(self.notebook)
        cells = [
            (cell.cell_type, cell.source, cell.metadata.get("tags") or [], cell.get("attachments"))
            for cell in self.notebook.cells
        ]
        self.digest = hashlib.sha256(ascii(cells).encode()).hexdigest()
        code = [(text, tags) for kind, text, tags, _ in cells if kind == "code"]
        self.modules = inputs.mentions(text for text, _ in code)[1]
        self.texts = inputs.mentions(text for text, tags in code if "parameters" not in tags)[0]
        prose = (cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")
        first_line = next(prose, "").strip().partition("\n")[0]
        self.title = first_line[2:].strip() if first_line.startswith("# ") else path.stem


@dataclass(frozen=True)
class Job:
    name: str
    source: Source
    given: Mapping[str, Any]
    cwd: Path
    patterns: tuple[str, ...] = ()
    timeout: float | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        """The values given, over the notebook's defaults."""
        return {**self.source.declared.defaults, **self.given}

    @property
    def fixed_files(self) -> list[str]:
        """The files that every run writes."""
        return ["report.html", f"{self.source.path.stem}.ipynb", "manifest.json"]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the notebook's cells, the parameters or the package's code."""
        parts = (self.source.digest, sorted(self.given.items()), inputs.package_digest())
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def named_inputs(self) -> list[str]:
        """The files and folders that the parameters, the batch file or the code name."""
        source, cwd = self.source, self.cwd
        names = set(inputs.named_in_values(self.parameters, cwd))
        names.update(name for pattern in self.patterns for name in inputs.matching(pattern, cwd))
        names.update(inputs.named_in_code(source.texts, cwd))
        names.update(inputs.local_modules(source.modules, cwd, source.path.parent))
        return sorted(names)

    def input_digests(self) -> dict[str, str | None]:
        return {name: inputs.digest(inputs.locate(name, self.cwd)) for name in self.named_inputs()}

    def is_answered_by(self, manifest: Mapping[str, Any]) -> bool:
        """Whether a finished run was made from what this job would use now."""
        recorded = manifest["inputs"]
        return (
            manifest["fingerprint"] == self.fingerprint
            and set(self.named_inputs()) <= {*recorded, *manifest["written"]}
            and all(inputs.digest(inputs.locate(x, self.cwd)) == recorded[x] for x in recorded)
        )
