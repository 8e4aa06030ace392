"""How the report names and formats its figures, alike in its sentences and in its tables."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from workbench import article
from workbench.article.prose import Link, Markdown
from workbench.labels import Label
from workbench.plots.style import Plot, as_text
from workbench.report.analysis import Analysis

_COUNTS = ["count", "antecedent_count", "baskets", "customers", "min_count", "patterns"]
_SHARES = ["support", "support_elsewhere", "confidence", "expected_confidence"]
_FORMATS = {
    **dict.fromkeys(_COUNTS, ","),
    **dict.fromkeys(_SHARES, ".1%"),
    **dict.fromkeys(["lift", "adjusted_lift", "strength", "level"], ",.2f"),
    **dict.fromkeys(["expected_count", "mean_size"], ",.1f"),
    "min_support": ".2%",
    "value": ",.0f",
}
_HEADINGS = {
    "adjusted_lift": "Times chance",
    "also_linked": "Also linked",
    "antecedent": "With",
    "antecedent_count": "{Noun}",
    "baskets": "{Noun}",
    "confidence": "Share right",
    "consequent": "Expect",
    "count": "{Noun}",
    "customer_halves": "Halves by customer",
    "customers": "Customers",
    "expected_confidence": "Share by chance",
    "expected_count": "By chance",
    "item": "Item",
    "itemset": "Items",
    "level": "Weakest part",
    "lift": "Plain lift",
    "mean_size": "Mean number of items",
    "min_count": "Least number of {noun}",
    "min_support": "Least share",
    "patterns": "Sets of items",
    "random_halves": "Random halves",
    "reason": "Why",
    "strength": "Strength",
    "support": "Share of {noun}",
    "time_halves": "Halves by date",
    "value": "Sales",
}


def show_table(
    study: Analysis,
    table: pd.DataFrame,
    name: str,
    caption: str,
    headings: Mapping[str, str] | None = None,
    ranked: bool = False,
) -> None:
    """Show the first `study.top` rows. `headings` replace the usual ones."""
    nouns = {"noun": study.noun, "Noun": study.noun.capitalize()}
    usual = {column: heading.format(**nouns) for column, heading in _HEADINGS.items()}
    chosen = {**usual, **(headings or {})}
    article.table(table, name, caption, study.top, _FORMATS, headings=chosen, ranked=ranked)


def show_figure(study: Analysis, figure: Plot, name: str) -> None:
    """Show one of the usual plots, with the report's own word for the baskets."""
    for text in *figure.texts, *(axes.xaxis.label for axes in figure.axes):
        text.set_text(text.get_text().replace("baskets", as_text(study.noun)))
    article.figure(figure, name)


def linked_figures(table: pd.DataFrame, name: str, row: int) -> dict[str, Link]:
    """A row's figures as the table shows them, each as a link to that row."""
    return {
        column: article.link(format(table[column].iloc[row], spec), name, row)
        for column, spec in _FORMATS.items()
        if column in table
    }


def named(labels: Iterable[Label]) -> Markdown:
    """Labels in bold, as in "tea, jam and figs"."""
    *others, last = (article.markdown("<strong>{text}</strong>", text=str(x)) for x in labels)
    return joined([joined(others, ", "), last], " and ") if others else last


def joined(parts: Sequence[Markdown], separator: str = " ") -> Markdown:
    return Markdown(separator.join(part.text for part in parts))


def bullets(lines: Iterable[Markdown]) -> Markdown:
    return Markdown("\n".join(f"- {line.text}" for line in lines))


def counted(number: int, noun: str) -> str:
    """For a noun whose plural ends in s.

    >>> counted(1, "pair"), counted(1200, "pair")
    ('1 pair', '1,200 pairs')
    """
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
