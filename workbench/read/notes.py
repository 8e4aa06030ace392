"""What the reader tells its user: notes on what it did, and doubts about what to do."""

from collections.abc import Iterable
from typing import NamedTuple, SupportsInt

from workbench.errors import InputError
from workbench.load_options import Keywords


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
        if self.number is None:
            return (
                f"{self.kind}: {quoted(self.examples, 20)}." if self.examples else f"{self.kind}."
            )
        return f"{self.kind}: {self.number:,}{f' ({quoted(self.examples)})' * bool(self.examples)}."


class Notes(dict[str, Note]):
    """One note of each kind."""

    def add(
        self, kind: str, number: SupportsInt | None = None, examples: Iterable[object] = ()
    ) -> None:
        """Add to the note of this kind. A count of 0 is not worth a note."""
        if number != 0:
            old = self.get(kind, Note(kind, 0, ()))
            total = None if number is None else int(number) + (old.number or 0)
            self[kind] = Note(kind, total, tuple(dict.fromkeys([*old.examples, *examples]))[:21])

    def extend(self, others: Iterable[Note]) -> None:
        for note in others:
            self.add(*note)

    def texts(self) -> list[str]:
        return list(map(str, self.values()))


def quoted(values: Iterable[object], most: int = 3) -> str:
    """The first few values, for a message."""
    listed = list(values)
    return ", ".join(f"{value!r:.60}" for value in listed[:most]) + ", ..." * (len(listed) > most)
