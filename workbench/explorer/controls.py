"""The explorer's controls. Which of them apply to a family follows from its miner's arguments."""

from collections.abc import Container, Mapping

import ipywidgets as widgets
import numpy as np

from workbench.labels import label_text
from workbench.mine import Family, frequent
from workbench.mine.signature import Argument
from workbench.results import Result
from workbench.transactions import Transactions

ANY_ITEM = -1
_LEVELS = (1.01, 1.02, 1.05, 1.1, 1.15, 1.2, 1.3, 1.5, 2, 3, 5, 10, 100)
_LONGEST = 8
_MATCHES = 50
_FIRST_PATTERNS = 500
_FIRST_TOP = 100
# The least count stands for the first of these, and the others change no pattern.
_NOT_OFFERED = ("min_support", "limit", "threads")


def sliders(db: Transactions) -> dict[str, widgets.ValueWidget]:
    """The sliders, by the argument that each sets. The least count starts near 500 patterns."""
    common = frequent(db, top=_FIRST_PATTERNS, min_length=2).columns["count"]
    start = int(common[-1]) if len(common) else 1
    steps = np.geomspace(1, db.item_counts.max(initial=1), 40).round().astype(int).tolist()
    counts = {
        f"{count:,} ({count / max(len(db), 1):.2%})": count for count in sorted({*steps, start})
    }
    lengths = {str(length): length for length in range(1, _LONGEST + 1)}
    percentages = {f"{percent}%": percent / 100 for percent in range(5, 101, 5)}
    return {
        "min_count": _slider("Least count", counts, start),
        "min_length": _slider("Fewest items", lengths, 2),
        "max_length": _slider("Most items", {**lengths, "any": 0}, 0),
        "level": _slider("Level", {str(level): level for level in _LEVELS}, 1.1),
        "min_confidence": _slider("Least confidence", percentages, 0.3),
    }


def _slider(name: str, options: Mapping[str, float], value: float) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(
        options=list(options.items()),
        value=value,
        description=name,
        continuous_update=False,
        style={"description_width": "9.5em"},
        layout={"width": "30em", "max_width": "98%"},
    )


def fields(family: Family[Result], with_slider: Container[str]) -> dict[str, widgets.ValueWidget]:
    """A box for each number and switch that the family takes and that has no slider."""
    made = {
        name: _field(name, argument)
        for name, argument in family.arguments.items()
        if argument.kind in ("number", "count", "switch")
        and name not in with_slider
        and name not in _NOT_OFFERED
    }
    if "top" in family.thresholds and not any(name in with_slider for name in family.thresholds):
        made["top"].value = str(_FIRST_TOP)
    return made


def _field(name: str, argument: Argument) -> widgets.ValueWidget:
    look = {
        "description": name,
        "style": {"description_width": "9.5em"},
        "layout": {"width": "16em"},
    }
    if argument.kind == "switch":
        return widgets.Checkbox(argument.default is True, indent=False, **look)
    default = "" if argument.is_required or argument.default is None else str(argument.default)
    return widgets.Text(default, continuous_update=False, **look)


def typed_arguments(family: Family[Result], typed: Mapping[str, str | bool]) -> dict[str, object]:
    """The arguments that the boxes hold. Defaults are left out, except one that cuts the list."""
    arguments: dict[str, object] = {}
    for name, entry in typed.items():
        argument = family.arguments[name]
        value = entry if isinstance(entry, bool) else _number(name, entry.strip())
        if value is None and argument.is_required:
            raise ValueError(f"{family.name} needs {name}. Give it under More settings.")
        if value is not None and (value != argument.default or name == "top"):
            arguments[name] = value
    return arguments


def _number(name: str, text: str) -> float | None:
    if not text:
        return None
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise ValueError(f"{name} must be a number, such as 5 or 0.05, not {text!r}.") from None


def orders(family: Family[Result]) -> list[str]:
    """What a family's patterns can be sorted by. The first is its own order."""
    return list(dict.fromkeys([family.ranked_by, "strength", "lift", "count", *family.columns]))


def matching_items(db: Transactions, text: str) -> list[tuple[str, int]]:
    """Names and codes: an exact match first, then the commonest items whose names hold the text."""
    text = text.strip().casefold()
    if not text:
        return [("any item", ANY_ITEM)]
    names = [str(label).casefold() for label in db.labels]
    by_count = np.argsort(-db.item_counts, kind="stable").tolist()
    codes = [code for code in by_count if text in names[code]]
    codes.sort(key=lambda code: names[code] != text)
    options = [(label_text(db.labels[code]), code) for code in codes[:_MATCHES]]
    return [*options, ("any item" if codes else "no match, so any item", ANY_ITEM)]
