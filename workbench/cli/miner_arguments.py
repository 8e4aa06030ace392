"""The miners' arguments as options of a command, read from the table of families."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from fractions import Fraction
from typing import Any

from workbench.catalogue import Catalogue
from workbench.cli.messages import flag
from workbench.labels import Label, Not
from workbench.mine import FAMILIES, Family
from workbench.mine.signature import SHARED_HELP, Argument
from workbench.results import Result


def number(text: str) -> float:
    """A decimal, a percentage or a fraction."""
    try:
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ValueError, ArithmeticError):
        raise ArgumentTypeError(f"{text!r} is not a number such as 0.01, 1% or 1/100") from None


_SETTINGS: dict[str, dict[str, Any]] = {
    "baskets": {"metavar": "FILE"},
    "items": {"action": "extend", "nargs": "+", "metavar": "ITEM"},
    "names": {"action": "extend", "nargs": "+", "metavar": "NAME"},
    "switch": {"action": BooleanOptionalAction},
    "number": {"type": number, "metavar": "X"},
    "count": {"type": int, "metavar": "N"},
    "text": {"metavar": "NAME"},
}


def add_miner_arguments(parser: ArgumentParser) -> None:
    """One option for each argument, grouped under the families that take it."""
    groups = {}
    for name, takers in _takers().items():
        title = "most families" if name in SHARED_HELP else ", ".join(takers).replace("_", "-")
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        settings = _SETTINGS[next(iter(takers.values())).kind]
        help_text = SHARED_HELP.get(name) or _help(takers)
        groups[title].add_argument(flag(name), help=help_text.replace("%", "%%"), **settings)


def _takers() -> dict[str, dict[str, Argument]]:
    """For each argument, the families that take it."""
    takers: dict[str, dict[str, Argument]] = {name: {} for name in SHARED_HELP}
    for family in FAMILIES.values():
        for name, argument in family.arguments.items():
            is_for_results = argument.kind == "baskets" and not argument.is_required
            if name != "measures" and not is_for_results:
                takers.setdefault(name, {})[family.name] = argument
    return takers


def _help(takers: dict[str, Argument]) -> str:
    if len({argument.help for argument in takers.values()}) == 1:
        return next(iter(takers.values())).help
    return " ".join(f"For {family}, {argument.help}" for family, argument in takers.items())


def miner_options(args: Namespace, family: Family[Result]) -> dict[str, Any]:
    """The options that were given, each of which the family must take."""
    given = {name: getattr(args, name) for name in _takers() if getattr(args, name) is not None}
    for name in given:
        if name not in family.arguments:
            raise ValueError(f"{flag(name)} does not apply to --family {family.name}.")
    for name, argument in family.arguments.items():
        if argument.is_required and name not in given:
            raise ValueError(f"--family {family.name} needs {flag(name)}.")
    return given


def typed_label(text: str, db: Catalogue) -> Label:
    """The item that typed text names: a label may be a number, and `¬x` is the absence of x."""
    if text in db.code_of:
        return text
    if text.startswith("¬"):
        return Not(typed_label(text[1:], db))
    return next((label for label in db.labels if str(label) == text), text)
