"""The report's opening: the few things to know, in plain words, before any table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import display

from workbench.article.prose import fill
from workbench.labels import Label
from workbench.report.analysis import Analysis
from workbench.report.background import Background

_FEW_BASKETS = 50
_RESTATEMENTS_TOLD = 5

Row = dict[str, Any]


def tell(study: Analysis, source: str | None = None) -> None:
    db, name = study.db, Path(source).name if source else "The Complete Journey sample"
    opening = "{name} was read as {n:,} baskets with {m:,} different items (see *What was read*)."
    if all(str(label).isdecimal() for label in db.labels) and db.n_items:
        opening += " They are numbers: `--lookup FILE` puts names to them."
    parts = [fill(opening, {"name": name, "n": len(db), "m": db.n_items})]
    groups = study.groups.to_dict("records")
    varying = [group for group in groups if np.isfinite(group["strength"])]
    # The strongest three, and the most widespread if it is not among them.
    told = _unrelated(varying, 3)
    marked = sorted((g for g in varying if g["pair_lift"] >= 1.5), key=lambda g: -g["count"])
    told += [group for group in marked[:1] if group not in told]
    inseparable = [group for group in groups if group not in varying]
    rules = [
        rule | {"itemset": rule["antecedent"] + rule["consequent"]}
        for rule in study.rules.to_dict("records")
    ]
    rules.sort(key=lambda r: any({*r["itemset"]} == {*g["itemset"]} for g in told + inseparable))
    sections = {
        "These go together": [*map(_together, told), *_never_apart(inseparable)],
        "These keep apart": list(map(_apart, _unrelated(study.avoiding.to_dict("records"), 2))),
        "These predict another item": list(map(_predicting, _unrelated(rules, 3))),
        "These columns repeat each other": list(_restating(Background(db))),
    }
    if not any(sections.values()):
        parts.append(_nothing_found(study))
    for title, lines in sections.items():
        if lines:
            parts += [f"### {title}", "\n".join(f"- {line}" for line in lines)]
    if study.is_swamped:
        parts.append(
            f"Only the {len(study.mined_pairs):,} strongest pairs were examined, and a few very "
            "large bundles or baskets account for them. A higher `--min-count` may show more."
        )
    # Each label was made inert as its line was filled.
    display({"text/markdown": "\n\n".join(parts)}, raw=True)


def _unrelated(rows: Sequence[Row], most: int) -> list[Row]:
    """The first few patterns that share no item, so that each headline is news."""
    chosen: list[Row] = []
    for row in rows:
        if len(chosen) < most and all({*row["itemset"]}.isdisjoint(c["itemset"]) for c in chosen):
            chosen.append(row)
    return chosen


def _named(labels: Sequence[Label]) -> str:
    *others, last = (fill("<strong>{label}</strong>", {"label": str(x)}) for x in labels)
    return f"{', '.join(others)} and {last}" if others else last


def _together(group: Row) -> str:
    how = "That is" if len(group["itemset"]) == 2 else "Any two of them meet at least"
    lift = (
        f"{group['pair_lift']:,.{2 if group['pair_lift'] < 2 else int(group['pair_lift'] < 20)}f}"
    )
    # Items in most baskets cannot have much lift; their strength comes from where they are missing.
    tail = " They are nearly everywhere, and tend to be missing together." * (
        group["support"] > 0.7
    )
    return (
        f"{_named(group['itemset'])} are together in {group['count']:,} baskets. {how} {lift} "
        f"times as often as by chance (strength {group['strength']:,.2f}).{tail}"
    )


def _never_apart(groups: Sequence[Row]) -> Iterator[str]:
    if groups:
        more = f", and the same holds for {len(groups) - 1} more of the groups" * (len(groups) > 1)
        yield (
            f"{_named(groups[0]['itemset'])} never occur apart ({groups[0]['count']:,} baskets)"
            f"{more}. Check whether that is a bundle, or one fact under several names."
        )


def _apart(pair: Row) -> str:
    meet = f"together in only {pair['count']:,} basket{'s' * (pair['count'] > 1)}"
    return (
        f"{_named(pair['itemset'])} are {meet if pair['count'] else 'never together'}, where "
        f"chance would give {pair['expected']:,.0f}."
    )


def _predicting(rule: Row) -> str:
    holders = round(rule["count"] / rule["confidence"])
    share = "all" if rule["count"] == holders else f"{min(rule['confidence'], 0.999):.1%}"
    return (
        f"Of the {holders:,} baskets with {_named(rule['antecedent'])}, {share} "
        f"also hold {_named(rule['consequent'])}, against {rule['usual_share']:.1%} of all baskets."
    )


def _restating(background: Background) -> Iterator[str]:
    for columns in background.restatements[:_RESTATEMENTS_TOLD]:
        first, second = (_named([background.column_names[column]]) for column in columns)
        yield f"{first} fixes {second}, so patterns between the two are left out."
    if (more := len(background.restatements) - _RESTATEMENTS_TOLD) > 0:
        yield f"The same goes for {more:,} more pairs of columns."


def _nothing_found(study: Analysis) -> str:
    text = "**Nothing here is beyond chance.** No items go together, keep apart or predict another"
    if not len(study.by_support):
        return (
            "**No basket holds two items,** so there is nothing to find. If the file has a line "
            "for each item, name the columns with `--basket` and `--item`."
        )
    if len(study.pairs):
        return (
            f"{text} by more than chance and basket size explain. Some pairs meet more often than "
            "independent items would, but so does everything in large baskets."
        )
    if len(study.db) < _FEW_BASKETS:
        return f"{text} clearly enough to tell from so few baskets. The commonest sets are below."
    return (
        f"{text} by more than chance explains. If you expected otherwise, check that a basket is "
        "what you meant: a wider one, such as all that a customer bought, may show more."
    )
