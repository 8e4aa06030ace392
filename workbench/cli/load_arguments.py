"""The options of `load`, as arguments of every command that reads a file."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from os import PathLike

from workbench.cli.messages import flag
from workbench.load_options import CHOICES, HELP, KINDS, Keywords, Name

_NAMES = [name for name in HELP if name not in ("labels", "client", "whole_baskets")]


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add an argument for each option of `load`."""
    group = parser.add_argument_group("reading the file")
    for name in _NAMES:
        group.add_argument(flag(name), default=None, **{"help": HELP[name]} | _settings(name))
        if False in KINDS[name]:
            group.add_argument(
                flag(f"no_{name}"),
                dest=name,
                action="store_const",
                const=False,
                help=f"use no {name.replace('_', ' ')}, even if one is found",
            )


def reading_options(args: Namespace) -> Keywords:
    """The arguments that were given, as keywords for `load` that JSON can hold."""
    options = {name: value for name in _NAMES if (value := getattr(args, name)) is not None}
    if len(options.get("basket", ())) == 1:
        options["basket"] = options["basket"][0]
    if options.get("keep") == []:
        options["keep"] = True
    if "bins" in options:
        bins = dict(options["bins"])
        if None in bins and len(bins) > 1:
            raise ValueError("Give --bins one count for all columns, or name a column each time.")
        options["bins"] = bins.get(None, bins)
    return options


def _settings(name: str) -> Keywords:
    """How argparse takes an option, which follows from the option's type."""
    kinds = KINDS[name]
    metavar = "COLUMN" if Name in kinds else "FILE" if PathLike in kinds else "TEXT"
    if name == "bins":
        return {"action": "append", "type": _bins, "help": f"{HELP[name]}: 4, or age=18,40,65"}
    if CHOICES[name]:
        return {"choices": CHOICES[name], "metavar": "|".join(CHOICES[name])}
    if kinds == {bool}:
        return {"action": BooleanOptionalAction}
    if kinds == {int}:
        return {"type": int, "metavar": "N"}
    if Sequence in kinds:
        may_be_bare = True in kinds or Name not in kinds
        return {"action": "extend", "nargs": "*" if may_be_bare else "+", "metavar": metavar}
    if True in kinds:
        return {"nargs": "?", "const": True, "metavar": metavar}
    return {"metavar": metavar} | ({"type": _mark} if name.endswith("separator") else {})


def _mark(text: str) -> str:
    return {r"\t": "\t", r"\n": "\n"}.get(text, text)


def _bins(text: str) -> tuple[str | None, int | list[float]]:
    column, _, numbers = text.rpartition("=")
    try:
        parts = [float(part) for part in numbers.split(",") if part]
        return column or None, int(numbers) if numbers.isdecimal() else parts
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not like 4, age=5 or age=18,40,65") from None
