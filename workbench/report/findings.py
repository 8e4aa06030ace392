"""The report's opening: the few things to know, in plain words, before any table."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from workbench import article
from workbench.article import link, markdown
from workbench.article.prose import Markdown
from workbench.report.analysis import Analysis
from workbench.report.baseline import period_of
from workbench.report.rule_selection import items_of
from workbench.report.wording import bullets, counted, joined, linked_figures, named

_FEW_BASKETS = 50
_CLEAR_LIFT = 1.2
_MARKED_LIFT = 1.5
_NEARLY_EVERYWHERE = 0.7
_MOST_NAMED = 5
_WHAT_IS_HALVED = {
    "time_halves": "the period",
    "customer_halves": "the customers",
    "random_halves": "the data",
}
_NOT_IN_BOTH = {
    "earlier": "only in the earlier half",
    "later": "only in the later half",
    "one": "in only one half",
    "neither": "clearly in neither half",
}


def tell(study: Analysis, source: str | None = None) -> None:
    """Show the title, what was read, and the headlines."""
    name = Path(source).name if source else "The Complete Journey"
    article.title(f"What goes with what in {name}")
    parts = [_opening(study)]
    if len(study.suspects):
        parts.append(_suspects(study))
    if study.is_empty:
        parts.append(_nothing_found(study))
    for heading, lines in headlines(study).items():
        if lines:
            parts.append(
                markdown("### {heading}\n\n{lines}", heading=heading, lines=bullets(lines))
            )
    if study.is_swamped:
        text = """
        Only the {n:,} strongest pairs were examined, and a few very large bundles account for them.
        A higher `--min-count` may show more.
        """
        parts.append(markdown(text, n=len(study.mined_pairs)))
    article.say("{text}", text=joined(parts, "\n\n"))


def headlines(study: Analysis) -> dict[str, list[Markdown]]:
    """The sentences under each heading. No two findings among them are about the same thing."""
    news = _News(study)
    groups = study.groups
    can_part = np.isfinite(groups["strength"].astype(float))
    # The three strongest, with those that are barely above chance last, and one that is widespread.
    strongest = groups[can_part].sort_values(
        "adjusted_lift", key=lambda lift: lift < _CLEAR_LIFT, kind="stable"
    )
    marked = strongest[strongest["adjusted_lift"] >= _MARKED_LIFT]
    commonest = marked.sort_values("count", ascending=False, kind="stable")
    together = [*news.pick(strongest, 3), *news.pick(commonest, 1)]
    inseparable = news.pick(groups[~can_part], 1)
    by_value = [] if study.by_value is None else news.pick(study.by_value, 2)
    return {
        "These go together": [
            *(_together(study, row) for row in together),
            *(_never_apart(study, row, n_others=(~can_part).sum() - 1) for row in inseparable),
        ],
        "These pairs also bring in much money": [_earning(study, row) for row in by_value],
        "These keep apart": [_apart(study, row) for row in news.pick(study.all_avoiding, 2)],
        "These predict another item": [
            _predicting(study, row) for row in news.pick(study.rules, 3)
        ],
        f"These differ by {study.by}": list(_differing(study)),
        "These columns repeat each other": list(_restating(study)),
    }


class _News:
    """Picks rows that share no item, and no pair of columns, with any that it picked before."""

    def __init__(self, study: Analysis) -> None:
        self._columns = study.columns
        self._told: set[Hashable] = set(study.db.encode(study.suspects["item"]))

    def pick(self, table: pd.DataFrame, most: int) -> list[int]:
        return list(islice(self._new_rows(table), most))

    def _new_rows(self, table: pd.DataFrame) -> Iterator[int]:
        for row, items in items_of(table).items():
            topics = self._columns.topics(items)
            if self._told.isdisjoint(topics):
                self._told |= topics
                if "also_linked" in table:
                    self._told.update(self._columns.db.encode(table["also_linked"][row] or ()))
                yield row


def _opening(study: Analysis) -> Markdown:
    db = study.db
    text = "The data [was read](#What-was-read) as {n:,} {noun} with {m:,} different items."
    if db.n_items and all(str(label).isdecimal() for label in db.labels):
        text += " The items are numbers: `--lookup FILE` puts names to them."
    if study.where:
        text += " They are those that meet `{where}`."
    if study.exclude:
        text += " That is after leaving out {excluded}."
    period = period_of(db)
    alike = [] if study.columns.is_table else ["of like size"]
    alike += [f"from the same {period.unit}"] if period else []
    if not study.is_empty:
        text += " *Chance* below is what unrelated items would do"
        text += " in {noun} {alike}." if alike else "."
        text += " Each figure links to its row in a table."
    return markdown(
        text,
        n=len(db),
        m=np.count_nonzero(db.item_counts),
        where=study.where,
        noun=study.noun,
        excluded=named(study.exclude) if study.exclude else "",
        alike=" ".join(alike),
    )


def _suspects(study: Analysis) -> Markdown:
    items = study.suspects["item"]
    text = """
    {commonest} may be {what}, and not goods{more}. The headlines pass over such items
    ({reasons}); `--exclude ITEM` takes one out of the tables too.
    """
    n_more = len(items) - _MOST_NAMED
    return markdown(
        text,
        commonest=named(items.head(_MOST_NAMED)),
        what="a placeholder or a charge" if len(items) == 1 else "placeholders or charges",
        more=f", as may {n_more:,} more" if n_more > 0 else "",
        reasons=link("see why", "suspects"),
    )


def _finding(
    study: Analysis, table: pd.DataFrame, name: str, row: int, text: str, **values: object
) -> Markdown:
    """`text`, filled in from a row of a table, and then what stands behind that row."""
    record = table.iloc[row]
    behind = []
    if "value" in table and "{value}" not in text:
        behind.append("Sales of {value}.")
    if "customers" in table and record["count"]:
        behind.append(_about_customers(record["customers"]))
    behind += _about_halves(record)
    if behind:
        text += f" <em>{' '.join(behind)}</em>"
    sides = table.columns.intersection(["itemset", "antecedent", "consequent"])
    names = {side: named(record[side]) for side in sides}
    return markdown(text, noun=study.noun, **names, **linked_figures(table, name, row), **values)


def _about_customers(n_customers: int) -> str:
    if n_customers == 0:
        return "**No known customer.**"
    if n_customers == 1:
        return "**Only {customers} known customer.**"
    return "From {customers} customers."


def _about_halves(record: pd.Series) -> list[str]:
    verdicts = {whole: record[name] for name, whole in _WHAT_IS_HALVED.items() if name in record}
    in_both = [whole for whole, verdict in verdicts.items() if verdict == "both"]
    sentences = [f"Shows in both halves of {' and of '.join(in_both)}."] if in_both else []
    for whole, verdict in verdicts.items():
        if verdict != "both":
            sentences.append(f"**Shows {_NOT_IN_BOTH[verdict]} of {whole}.**")
    return sentences


def _together(study: Analysis, row: int) -> Markdown:
    group = study.groups.iloc[row]
    text = "{itemset} are together in {count} {noun}"
    if len(group["itemset"]) == 2:
        text += ", {adjusted_lift} times as often as by chance."
    else:
        text += ". Any two of them meet at least {adjusted_lift} times as often as by chance."
    if group["count"] > _NEARLY_EVERYWHERE * len(study.db):
        # Such items cannot meet much more than chance. Their strength lies in their absences.
        text += " They are nearly everywhere, and tend to be missing together."
    return _finding(study, study.groups, "groups", row, text)


def _never_apart(study: Analysis, row: int, n_others: int) -> Markdown:
    text = "{itemset} never occur apart ({count} {noun})"
    if n_others:
        text += ", and the same holds for {others}"
    text += ". Check whether that is a bundle, or one fact under several names."
    others = link(counted(n_others, "more group"), "groups")
    return _finding(study, study.groups, "groups", row, text, others=others)


def _earning(study: Analysis, row: int) -> Markdown:
    assert study.by_value is not None
    text = "{itemset} took {value} in the {count} {noun} that have both."
    return _finding(study, study.by_value, "by_value", row, text)


def _apart(study: Analysis, row: int) -> Markdown:
    if study.all_avoiding["count"][row]:
        text = "{itemset} are together in only {count} of the {noun}"
    else:
        text = "{itemset} are never together"
    text += ", where chance would give {expected_count}."
    return _finding(study, study.all_avoiding, "avoiding", row, text)


def _predicting(study: Analysis, row: int) -> Markdown:
    text = (
        "Of the {antecedent_count} {noun} with {antecedent}, {count} also have {consequent}. "
        "That is {confidence}, where chance would give {expected_confidence}."
    )
    return _finding(study, study.all_rules, "rules", row, text)


def _differing(study: Analysis) -> Iterable[Markdown]:
    if study.comparison is None:
        return []
    differences = study.comparison.differences
    if differences.empty:
        return [markdown("Nothing differs by more than chance explains.")]
    text = (
        "{segment}: {support} of the {noun} have {itemset}, against {support_elsewhere} elsewhere."
    )
    segments = differences["segment"]
    news = _News(study)
    rows = [
        row
        for segment in segments.unique()[:_MOST_NAMED]
        for row in news.pick(differences[segments == segment], 1 if segments.nunique() > 1 else 3)
    ]
    return [
        _finding(study, differences, "differences", row, text, segment=named([segments[row]]))
        for row in rows
    ]


def _restating(study: Analysis) -> Iterator[Markdown]:
    restatements = study.columns.restatements
    for pair in restatements[:_MOST_NAMED]:
        first, second = (named([study.columns.names[column]]) for column in pair)
        text = "{first} fixes {second}, so patterns between the two are left out."
        yield markdown(text, first=first, second=second)
    if len(restatements) > _MOST_NAMED:
        more = counted(len(restatements) - _MOST_NAMED, "more pair")
        yield markdown("The same goes for {more} of columns.", more=more)


def _nothing_found(study: Analysis) -> Markdown:
    if study.by_support.empty:
        return markdown(
            "**No basket holds two items,** so there is nothing to find. If the file has a line "
            "for each item, name the columns with `--basket` and `--item`."
        )
    text = "**Nothing here is beyond chance.** No items go together, keep apart or predict another"
    if len(study.db) < _FEW_BASKETS:
        text += " clearly enough to tell from so few {noun}. The commonest sets are below."
    elif study.columns.is_table:
        text += " by more than chance explains."
    else:
        text += (
            " by more than chance and the size of the {noun} explain. If you expected otherwise, "
            "check that a basket is what you meant: a wider one, such as all that a customer "
            "bought, may show more."
        )
    return markdown(text, noun=study.noun)
