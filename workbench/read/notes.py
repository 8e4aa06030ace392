"""What the reader tells its user: notes on what it did, and doubts about what to do."""

from collections.abc import Iterable
from typing import NamedTuple, SupportsInt

from workbench.errors import InputError
from workbench.load_options import Keywords

_MOST_EXAMPLES = 20


class Doubt(InputError):
    """Two readings fit. `choices` holds options that may settle it, likeliest first."""

    def __init__(self, reason: str, choices: Iterable[Keywords] = ()) -> None:
        super().__init__(reason)
        self.choices = list(choices)


class Note(NamedTuple):
    """Something that was assumed, merged or dropped, how many times, and some of the cases."""

    kind: str
    number: int | None
    examples: tuple[object, ...]

    def __str__(self) -> str:
        if self.number is not None and self.examples:
            return f"{self.kind}: {self.number:,} ({quoted(self.examples)})."
        if self.number is not None:
            return f"{self.kind}: {self.number:,}."
        if self.examples:
            return f"{self.kind}: {quoted(self.examples, _MOST_EXAMPLES)}."
        return f"{self.kind}."


class Notes(dict[str, Note]):
    """One note of each kind."""

    def add(
        self, kind: str, number: SupportsInt | None = None, examples: Iterable[object] = ()
    ) -> None:
        """Add to the note of this kind. A count of 0 is not worth a note."""
        if number == 0:
            return
        old = self.get(kind, Note(kind, 0, ()))
        total = None if number is None else int(number) + (old.number or 0)
        distinct = tuple(dict.fromkeys([*old.examples, *examples]))
        self[kind] = Note(kind, total, distinct[: _MOST_EXAMPLES + 1])  # The extra one gives "...".

    def extend(self, others: Iterable[Note]) -> None:
        for note in others:
            self.add(*note)

    def texts(self) -> list[str]:
        return list(map(str, self.values()))


def quoted(values: Iterable[object], most: int = 3) -> str:
    """The first few values, for a message."""
    listed = list(values)
    text = ", ".join(f"{value!r:.60}" for value in listed[:most])
    return f"{text}, ..." if len(listed) > most else text
