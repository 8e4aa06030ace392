"""One run to be made: a notebook, its parameters, and the files that it depends on."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from workbench.batch import inputs
from workbench.batch.manifests import MANIFEST, Manifest
from workbench.batch.notebooks import read_notebook
from workbench.batch.parameters import declaration

PAGE = "report.html"
INDEX = "index.html"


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
        self.modules = inputs.imports_in(text for text, _ in code)
        self.strings = inputs.strings_in(text for text, tags in code if "parameters" not in tags)
        prose = (cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")
        first_line = next(prose, "").strip().partition("\n")[0]
        self.title = first_line[2:].strip() if first_line.startswith("# ") else path.stem

    def names(self, other: Path) -> bool:
        """Whether a cell holds that file's name, as a link to it does."""
        spellings = {other.name, quote(other.name)}
        return any(name in cell.source for cell in self.notebook.cells for name in spellings)


class ChartChoice(NamedTuple):
    """The parameter and the columns that the index charts. What is empty, the index chooses."""

    x: str = ""
    y: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    name: str
    source: Source
    given: Mapping[str, object]
    cwd: Path
    # More files that the run depends on.
    patterns: tuple[str, ...] = ()
    timeout: float | None = None
    chart: ChartChoice = ChartChoice()
    # Whether there is an index for its page to link back to.
    in_batch: bool = False
    # The address of the page of each notebook that this one names, by file name.
    pages: Mapping[str, str] = field(default_factory=dict)
    # What its page shows in place of some parameters' values.
    shown: Mapping[str, object] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, object]:
        """The values given, over the notebook's defaults."""
        return {**self.source.declared.defaults, **self.given}

    @property
    def fixed_files(self) -> list[str]:
        """The files that every run writes."""
        return [PAGE, f"{self.source.path.stem}.ipynb", MANIFEST]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the notebook's cells, the parameters, its links or the package's code."""
        parts = (
            self.source.digest,
            sorted(self.given.items()),
            sorted(self.pages.items()),
            inputs.package_digest(),
        )
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def named_inputs(self) -> list[str]:
        """The files and folders that the parameters, the batch file or the code name."""
        source, cwd = self.source, self.cwd
        names = set(inputs.named_in_values(self.parameters, cwd))
        names.update(name for pattern in self.patterns for name in inputs.matching(pattern, cwd))
        names.update(inputs.named_in_code(source.strings, cwd))
        names.update(inputs.local_modules(source.modules, cwd, source.path.parent))
        return sorted(names)

    def input_digests(self) -> dict[str, str | None]:
        return {name: inputs.digest(inputs.locate(name, self.cwd)) for name in self.named_inputs()}

    def matches(self, manifest: Manifest) -> bool:
        """Whether a finished run was made from what this job would use now."""
        recorded = manifest["inputs"]
        return (
            manifest["fingerprint"] == self.fingerprint
            and set(self.named_inputs()) <= {*recorded, *manifest["written"]}
            and all(inputs.digest(inputs.locate(x, self.cwd)) == recorded[x] for x in recorded)
        )


def jobs_by_notebook(jobs: Iterable[Job]) -> dict[Source, list[Job]]:
    groups = defaultdict(list)
    for job in jobs:
        groups[job.source].append(job)
    return groups


def address(run: str, file: str = PAGE) -> str:
    """The link from the index to a file of a run."""
    return quote(f"{run}/{file}", safe="/=")
