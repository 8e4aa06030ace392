"""Reads a batch file, checks all of it, and lists its runs."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from workbench.batch import inputs
from workbench.batch.jobs import INDEX, ChartChoice, Job, Source, address, jobs_by_notebook
from workbench.batch.notebooks import find_notebook, shipped_folder
from workbench.batch.parameters import as_typed
from workbench.batch.typed_yaml import read_yaml
from workbench.errors import did_you_mean

FORMAT = 1
MOST_RUNS = 100_000
_LONGEST_NAME = 80

# For each key of a mapping in the file, the types that it takes, and the words for them.
Keys = dict[str, tuple[tuple[type, ...], str]]
Entry = dict[str, Any]

_TEXT = ((str,), "text")
_SECONDS = ((int, float), "a number of seconds")
_MAPPING = ((dict,), "a mapping of names to values")
_BATCH_KEYS: Keys = {
    "format": ((int,), "a whole number"),
    "title": _TEXT,
    "description": _TEXT,
    "timeout": _SECONDS,
    "runs": ((list,), "a list, with a dash before each run"),
}
_RUN_KEYS: Keys = {
    "notebook": _TEXT,
    "name": _TEXT,
    "parameters": _MAPPING,
    "grid": _MAPPING,
    "inputs": ((list,), "a list of paths"),
    "timeout": _SECONDS,
    "chart": ((dict,), "a mapping such as {x: PARAMETER, y: COLUMN}"),
}
_CHART_KEYS: Keys = {
    "x": ((str,), "the name of a parameter"),
    "y": ((str, list), "the name of a column, or a list of them"),
}


class Plan(NamedTuple):
    path: Path
    title: str
    description: str
    jobs: list[Job]


def find_batch(name: str) -> Path:
    """A file, else the batch of that name in `experiments/`, else the shipped one."""
    if name.endswith(".ipynb"):
        raise ValueError(f"{name} is a notebook. List it in a batch file: runs: [notebook: {name}]")
    folders = (Path(), Path("experiments"), shipped_folder("experiments"))
    for folder, suffix in product(folders, ("", ".yaml", ".yml")):
        if (path := folder / Path(name + suffix).expanduser()).is_file():
            return path
    known = sorted({path.stem for folder in folders[1:] for path in folder.glob("*.yaml")})
    hint = f" The batches known by name are: {', '.join(known)}." if known else ""
    raise ValueError(f"There is no batch file {name!r}.{hint}")


def read_plan(path: Path) -> Plan:
    content = read_yaml(path)
    cwd = path.resolve().parent
    source_at = cache(Source)
    place = str(path)
    jobs: list[Job] = []
    try:
        if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
            raise ValueError(f"This release reads format {FORMAT}, not {content['format']!r}.")
        batch = _checked(content, _BATCH_KEYS, "runs")
        for number, entry in enumerate(batch["runs"], 1):
            place = f"{path}, run {number}"
            run = {"timeout": batch.get("timeout")} | _checked(entry, _RUN_KEYS, "notebook")
            jobs += _expand(run, cwd, source_at, MOST_RUNS - len(jobs))
        place = str(path)
        jobs = _linked(_named_apart(jobs))
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None
    return Plan(path, batch.get("title", path.stem), batch.get("description", ""), jobs)


def _checked(entry: object, keys: Keys, required: str = "") -> Entry:
    """The keys that have a value, each known and of the right type."""
    if not isinstance(entry, dict):
        raise ValueError(f"Expected '{required}: ...'.")
    for key, value in entry.items():
        if key not in keys:
            hint = did_you_mean(key, keys) or f" The keys here are {', '.join(keys)}."
            raise ValueError(f"Unknown key {key!r}.{hint}")
        types, wanted = keys[key]
        if value is not None and type(value) not in types:
            raise ValueError(f"{key!r} must be {wanted}, not {value!r}.")
        if key == "timeout" and value is not None and value <= 0:
            raise ValueError(f"'timeout' must be above 0, not {value!r}.")
    if required and not entry.get(required):
        raise ValueError(f"{required!r} is missing or empty.")
    return {key: value for key, value in entry.items() if value is not None}


def _expand(run: Entry, cwd: Path, source_at: Callable[[Path], Source], room: int) -> Iterator[Job]:
    # Looking in `notebooks/` makes the copies that `workbench init` wrote the ones that run.
    folders = [cwd, cwd / "notebooks", cwd.parent / "notebooks"]
    source = source_at(find_notebook(run["notebook"], folders))
    fixed, grid = run.get("parameters", {}), run.get("grid", {})
    for name, values in grid.items():
        if name in fixed:
            raise ValueError(f"{name!r} is in both 'parameters' and 'grid'.")
        if not isinstance(values, list) or not values:
            raise ValueError(f"{name!r} in 'grid' must be a list of values, not {values!r}.")
    if math.prod(map(len, grid.values())) > room:
        raise ValueError(f"A batch may hold at most {MOST_RUNS:,} runs.")
    patterns = tuple(map(str, run.get("inputs", ())))
    for pattern in patterns:
        if not inputs.matching(pattern, cwd):
            raise ValueError(f"No file matches {pattern!r} in 'inputs'.")
    stem = run.get("name", _slug(source.path.stem) or "run")
    if not re.fullmatch(r"\w[\w .=-]{0,79}", stem) or stem.endswith((".html", ".json", ".", " ")):
        raise ValueError(f"{stem!r} cannot name a folder. Use letters, digits, - and _.")
    chart = _chart_choice(run.get("chart", {}), source)
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        given = source.declared.check(fixed | point, source.path.name)
        name = "_".join([stem, *(f"{key}={_slug(as_typed(given[key]))}" for key in grid)])
        yield Job(
            name=name[:_LONGEST_NAME].rstrip("."),
            source=source,
            given=given,
            cwd=cwd,
            patterns=patterns,
            timeout=run["timeout"],
            chart=chart,
            in_batch=True,
        )


def _chart_choice(entry: Entry, source: Source) -> ChartChoice:
    chart = _checked(entry, _CHART_KEYS)
    x, y = chart.get("x", ""), chart.get("y", [])
    if x and x not in source.declared.accepted:
        hint = did_you_mean(x, source.declared.accepted)
        raise ValueError(f"{source.path.name} has no parameter {x!r} to chart.{hint}")
    return ChartChoice(x, (y,) if isinstance(y, str) else tuple(map(str, y)))


def _slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", re.sub(r"^\W+(?<!-)|\W+$", "", text))


def _named_apart(jobs: list[Job]) -> list[Job]:
    """Runs that would share a folder get a suffix, which does not depend on their order."""
    uses = Counter(job.name.casefold() for job in jobs)
    named: dict[str, Job] = {}
    for job in jobs:
        name = job.name
        if uses[name.casefold()] > 1:
            identity = (inputs.relative_name(job.source.path, job.cwd), sorted(job.given.items()))
            name += "_" + hashlib.sha256(ascii(identity).encode()).hexdigest()[:8]
        if name.casefold() in named:
            raise ValueError(f"The run {job.name!r} is listed twice with the same parameters.")
        named[name.casefold()] = replace(job, name=name)
    return list(named.values())


def _linked(jobs: list[Job]) -> list[Job]:
    """Tell each run where the pages are of the notebooks that it names.

    A notebook that runs more than once has no one page, and stands for its part of the index.
    """
    groups = jobs_by_notebook(jobs)
    addresses = {
        source.path: address(runs[0].name)
        if len(runs) == 1
        else f"{INDEX}#{quote(source.path.stem)}"
        for source, runs in groups.items()
    }
    pages = {
        source: {path.name: f"../{link}" for path, link in addresses.items() if source.names(path)}
        for source in groups
    }
    return [replace(job, pages=pages[job.source]) for job in jobs]
