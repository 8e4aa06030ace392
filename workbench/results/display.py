"""How a result shows itself: a title and its first rows, as text or as HTML."""

from html import escape
from typing import NamedTuple

from workbench.labels import set_text
from workbench.patterns import Patterns


class Preview(NamedTuple):
    """`columns` are lists of cells, heading first. The first `n_sides` of them hold itemsets."""

    title: str
    columns: list[list[str]]
    n_sides: int
    footer: list[str]

    def as_text(self) -> str:
        padded = []
        for number, cells in enumerate(self.columns):
            pad = str.ljust if number < self.n_sides else str.rjust
            width = max(map(len, cells))
            padded.append([pad(cell, width) for cell in cells])
        rows = ["  ".join(row) for row in zip(*padded, strict=True)]
        return "\n".join([self.title, *rows, *self.footer]).rstrip()

    def as_html(self) -> str:
        rows = [
            self._html_row(cells, "td" if number else "th")
            for number, cells in enumerate(zip(*self.columns, strict=True))
        ]
        table = f"<table>{''.join(rows)}</table>" if rows else ""
        footer = "<br>".join(map(escape, self.footer))
        body = f"<p><b>{escape(self.title)}</b></p>{table}<p>{footer}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def _html_row(self, cells: tuple[str, ...], tag: str) -> str:
        row = ""
        for number, cell in enumerate(cells):
            side = "left" if number < self.n_sides else "right"
            row += f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
        return f"<tr>{row}</tr>"


def preview(result: Patterns, first: Patterns, why_empty: str | None) -> Preview:
    """`first` holds the rows of `result` that are to be shown."""
    if why_empty:
        return Preview(title(result), [], 0, [why_empty])
    columns = []
    for name, sets in first.sides.items():
        columns.append([name, *map(set_text, sets.to_tuples(result.catalogue.labels))])
    for name, values in first.numbers().items():
        columns.append([name, *map(_number_text, values.tolist())])
    footer = summary_lines(result)
    if hidden := len(result) - len(first):
        footer.insert(0, f"… and {hidden:,} more")
    return Preview(title(result), columns, len(first.sides), footer)


def title(result: Patterns) -> str:
    """The number of patterns, the call that found them, and the number of baskets."""
    call = ", ".join(f"{name}={value!r}" for name, value in result.parameters.items())
    counted = ", evaluated on" if result.origin.evaluated else " on"
    baskets = f"{len(result.catalogue):,} baskets"
    return f"{size_text(result)} from {result.family}({call}){counted} {baskets}"


def size_text(result: Patterns) -> str:
    """Such as "1 rule" or "1,200 itemsets"."""
    return f"{len(result):,} {result.noun}{'' if len(result) == 1 else 's'}"


def summary_lines(result: Patterns) -> list[str]:
    figures = result.origin.summary.items()
    return [f"{name.replace('_', ' ')}: {_number_text(value)}" for name, value in figures]


def _number_text(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
