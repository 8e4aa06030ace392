"""The library's messages, reworded for the command line."""

import ast
import re
import shlex
from collections.abc import Collection

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_SINGLE = rf"{_QUOTED}|True\b|False\b|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e-?\d+)?\b"
_LITERAL = rf"{_SINGLE}|\[(?:(?:{_SINGLE})(?:, )?)*\]"
_ARGUMENT = rf"(?<![\w-])(?P<name>[a-z_]+)(?P<is>=(?P<value>{_LITERAL})?)?"
# A label in quotes or braces is matched first, so that one such as 'level=3' is left alone.
_TOKEN = re.compile(rf"{_QUOTED}|\{{[^}}]*\}}|{_ARGUMENT}(?P<comma>, (?=[a-z_]+=))?")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_flags(message: str, options: Collection[str]) -> str:
    """The message, with each argument that is among `options` written as its flag.

    >>> with_flags("Try min_count=3 or basket=['Day', 'Member no'].", {"min_count", "basket"})
    "Try --min-count 3 or --basket Day 'Member no'."
    """

    def reworded(found: re.Match[str]) -> str:
        name = found["name"]
        # A plain word, such as "level", is an argument only when a value follows it.
        if name not in options or not (found["is"] or "_" in name):
            return found[0]
        if not found["value"]:
            return flag(name) + (found["comma"] or "")
        typed = _with_value(name, ast.literal_eval(found["value"]))
        return f"{typed} " if found["comma"] else typed

    return _TOKEN.sub(reworded, message)


def _with_value(name: str, value: object) -> str:
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    values = value if isinstance(value, list) else [value]
    return shlex.join([flag(name), *map(str, values)])


def printable(text: str) -> str:
    """A label must not be able to send the terminal a control sequence."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
