"""A miner's arguments, read from its signature and docstring, for the command and the explorer."""

import inspect
import re
from collections.abc import Callable, Hashable, Sequence
from typing import Literal, NamedTuple, get_args, get_type_hints

from workbench.catalogue import Catalogue
from workbench.search.query import Constraints

Kind = Literal["baskets", "items", "names", "switch", "number", "count", "text"]

# The first of these types that an annotation allows gives the argument's kind.
_KINDS: dict[object, Kind] = {
    Catalogue: "baskets",
    Hashable: "items",
    Sequence[str]: "names",
    bool: "switch",
    float: "number",
    int: "count",
}
SHARED_HELP = {
    "min_support": "the least share of the baskets. A value exactly on a threshold is kept.",
    "min_count": "the least number of baskets.",
    "top": "list only this many of the best.",
    "min_length": "the fewest items in a pattern.",
    "max_length": "the most items in a pattern.",
    "include": "items that must all be there. A table's column stands for any one of its items.",
    "exclude": "items, or columns of a table, that must not be there.",
    "limit": "refuse an answer of more patterns than this: 20 million unless given.",
    "threads": "how many threads to use: every core unless given.",
}


class Argument(NamedTuple):
    """`default` is `inspect.Parameter.empty` for an argument that must be given."""

    kind: Kind
    default: object
    help: str

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty


def arguments_of(miner: Callable[..., object]) -> dict[str, Argument]:
    """Every argument after the baskets. `**constraints` stands for all the shared constraints."""
    hints = get_type_hints(Constraints) | get_type_hints(miner)
    described = SHARED_HELP | _described(inspect.getdoc(miner) or "")
    defaults: dict[str, object] = {}
    for parameter in list(inspect.signature(miner).parameters.values())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            defaults |= dict.fromkeys(get_type_hints(Constraints))
        else:
            defaults[parameter.name] = parameter.default
    return {
        name: Argument(_kind_of(hints.get(name)), default, described.get(name, ""))
        for name, default in defaults.items()
    }


def _kind_of(hint: object) -> Kind:
    allowed = [hint, *get_args(hint)]
    return next((kind for marker, kind in _KINDS.items() if marker in allowed), "text")


def _described(docstring: str) -> dict[str, str]:
    """The lines `name: text` or `name, name: text`, with any indented lines that follow."""
    entries = re.findall(r"^([a-z_]+(?:, [a-z_]+)*): (.*(?:\n +.*)*)", docstring, re.MULTILINE)
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}
