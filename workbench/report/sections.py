"""The report's sections, each with its words, tables and figures."""

from collections.abc import Mapping
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from workbench import article, plots
from workbench.report.analysis import Analysis
from workbench.report.avoidance import MAX_LIFT
from workbench.report.background import ITEMS_PAIRED, Background
from workbench.report.groups import PAIRS_LISTED, as_itemsets

_GROUPS_DRAWN = 14
_FORMATS = {
    **dict.fromkeys(["support", "min_support"], ".2%"),
    "confidence": ".1%",
    "usual_share": ".1%",
    **dict.fromkeys(["count", "min_count", "patterns"], ","),
    "expected": ",.0f",
    **dict.fromkeys(["lift", "pair_lift", "strength", "level"], ",.2f"),
}
_ABOUT_GROUPS = """
**Lift** is how many times as often as by chance two items meet. **Strength** also asks that they
are seldom seen apart: it is 1 for unrelated items, and ∞ for items that never part. Two rare items
can have a high lift and a strength near 1; then each is still mostly found without the other.

Each group is listed once, in place of its subsets. Its *level* is the strength of its weakest
part, so no item rides along. Items that are *also linked* go with most of the group, but
less closely.
"""
_ABOUT_AVOIDING = "These meet far less often than chance would have them."
_WHY_AVOIDING = (
    " They may be substitutes, belong to different customers or seasons, or be one item under an "
    "old and a new name."
)
_ABOUT_RULES = """
Of the baskets that hold a rule's *antecedent*, the share that also hold its *consequent* is its
**confidence**. A rule is listed if that is clearly above the consequent's usual share, each item
on the left adds to it, and no better rule covers the same ground. A rule predicts; it does not
show a cause.
"""


def groups(study: Analysis) -> None:
    pairs, typical = study.pairs, Background(study.db).typical_lift
    if not len(pairs):
        article.say("No pair of items meets more often than chance explains.")
    elif len(study.groups):
        article.say(_ABOUT_GROUPS)
        drawn = list(map(study.db.encode, study.groups["itemset"].head(_GROUPS_DRAWN)))
        article.figure(plots.network(as_itemsets(study.db, drawn)), "groups")
        caption = "Groups, strongest first. pair_lift is the least lift of any two of the items."
        _table(study.groups, "groups", caption)
    by_size = pairs[~pairs["beyond_basket_size"]]
    if len(by_size):
        article.say(
            """
            Large baskets hold more of everything, so here even unrelated items have a lift of about
            {typical:.2f}. Of the {n:,} {which}pairs that pass the test of chance, {m:,} cannot be
            told from that effect, and are in no group. The strongest of those is {first.itemset},
            with lift {first.lift:.2f}.
            """,
            typical=typical,
            n=len(pairs),
            which="strongest " if len(pairs) == PAIRS_LISTED else "",
            m=len(by_size),
            first=next(by_size.itertuples()),
        )
    if len(pairs):
        which = f"The {len(pairs):,} strongest" if len(pairs) == PAIRS_LISTED else "All the"
        caption = (
            f"{which} pairs that are beyond chance, whether or not a group holds them. If large "
            "baskets alone could explain a pair, beyond_basket_size says no."
        )
        _table(pairs, "pairs", caption, rows=200)


def avoiding(study: Analysis) -> None:
    background = Background(study.db)
    if len(study.avoiding):
        is_table = background.is_unnamed_table or background.column_names
        article.say(_ABOUT_AVOIDING + ("" if is_table else _WHY_AVOIDING))
        caption = (
            "Count is the baskets that hold both. Strength is that of one with the other absent."
        )
        _table(study.avoiding, "avoiding", caption)
    else:
        article.say("No pair keeps apart by more than chance explains.")
    if background.is_unnamed_table:
        article.say(
            "Most baskets have the same size, as the rows of a table do. Two items that never meet "
            "may then be values of one column, so such pairs are left out."
        )
    elif background.column_names:
        article.say("Two values of one column cannot meet, so such pairs are left out.")


def rules(study: Analysis) -> None:
    if not len(study.rules):
        article.say("No rule is both confident and beyond chance.")
        return
    article.say(_ABOUT_RULES)
    _table(
        study.rules,
        "rules",
        "Rules, best first. usual_share is the consequent's share of all baskets.",
    )
    caption = "The rules that were considered, before the test of chance."
    article.figure(plots.rule_scatter(study.mined_rules), "rules", caption)


def by_support(study: Analysis) -> None:
    common = study.by_support
    if not len(common):
        article.say("No basket holds two items.")
        return
    listed = [set(group) for group in study.groups["itemset"]]
    shared = sum(any(group.issuperset(s) for group in listed) for s in common["itemset"])
    article.say(
        "Here the {n} commonest are made of {items} items. Their median lift is {lift:.2f}"
        + (", and {shared} of them {lie} within a group above." if listed else "."),
        n=len(common),
        items=len(set().union(*common["itemset"])),
        lift=common["lift"].median(),
        shared=shared or "none",
        lie="lie" if shared > 1 else "lies",
    )
    background = Background(study.db)
    if background.typical_lift < 0.9 and not (
        background.is_unnamed_table or background.column_names
    ):
        article.say(
            "The baskets are small and alike in size, so items compete for room, and even "
            "unrelated ones have a lift of about {typical:.2f}.",
            typical=background.typical_lift,
        )
    if len(study.groups):
        best, curve = next(study.groups.itertuples(index=False)), study.profile.to_frame()
        ahead = curve.loc[curve["min_count"] > study.groups["count"][0], "patterns"].to_numpy()
        if ahead.max(initial=0) > 10 * len(common):
            text = "By support, at least {ahead:,} itemsets would come before {group}."
            article.say(text, ahead=ahead.max(), group=best.itemset)
    _table(common, "by_support", "The commonest itemsets of two or more items.")


def what_was_read(study: Analysis) -> None:
    db = study.db
    sizes = np.diff(db.indptr) if len(db) else np.zeros(1, np.int64)
    small = np.mean(sizes < 2)
    article.say(
        "{n:,} baskets hold {entries:,} entries of {m:,} different items. The median basket has "
        "{median:g} and the largest {largest:,}"
        + (", and {small:.0%} have fewer than two." if small >= 0.01 else "."),
        n=len(db),
        entries=int(sizes.sum()),
        m=db.n_items,
        median=np.median(sizes),
        largest=int(sizes.max()),
        small=small,
    )
    notes = "".join(f"\n- {{notes[{at}]}}" for at in range(len(db.notes)))
    heading = "What was assumed, merged or dropped, which bears on every figure here:\n"
    article.say(heading + notes if notes else "Nothing was merged or dropped.", notes=db.notes)
    first = db.take(slice(0, 3))
    ids = [", ".join(map(str, id_)) if isinstance(id_, tuple) else str(id_) for id_ in first.ids]
    start = pd.DataFrame({"basket": ids, "holds": list(map(tuple, first.to_lists()))})
    _table(
        start, "first_baskets", "The first baskets as they were read, to check against the file."
    )
    article.figure(plots.item_frequencies(db, 15), "items")
    caption = "The commonest items again. Blue pairs go together, and orange pairs keep apart."
    article.figure(plots.pair_heatmap(db, top=15), "commonest_pairs", caption)


def profile(study: Analysis) -> None:
    article.figure(plots.profile_curve(study.profile), "profile")
    curve = study.profile.to_frame()
    rows = sorted({study.profile.n_within(10**power) - 1 for power in range(1, 7)} - {-1})
    _table(
        curve.iloc[rows],
        "profile",
        "The lowest thresholds that stay within 10, 100, 1,000 … itemsets.",
    )


def thresholds(study: Analysis, source: str | None, reading: Mapping[str, Any]) -> None:
    """The choices that were made, and the calls that repeat them."""
    options = "".join(f", {name}={value!r}" for name, value in reading.items())
    sample = "from workbench.studies.journey import complete_journey\ndb = complete_journey()"
    article.say(
        """
        - **Chance.** A pattern must pass Fisher's exact test at {alpha:g}, divided by the number of
          patterns of its kind and length that could have been tried ({tests:,} for the pairs behind
          the groups). It must also pass once basket size is allowed for. The test takes baskets to
          be independent, so a few customers who come back often can make a pattern by themselves.
        - **Groups** must be in at least {pair_count:,} baskets.
        - **Items that keep apart** are sought among the {tried:,} commonest, and must have a lift
          of at most {lift}.
        - **Rules** must hold in at least {rule_count:,} baskets, and have at most two items on the
          left. {n_rules:,} met the thresholds below.

        In the folder of the data, these calls give the same tables.

        ```python
        import workbench as wb
        from workbench import report

        {loading}
        {calls}
        ```
        """,
        alpha=study.alpha,
        tests=comb(study.db.n_items, 2),
        pair_count=study.mined_pairs.origin.min_count,
        tried=min(ITEMS_PAIRED, study.db.n_items),
        lift=MAX_LIFT,
        rule_count=study.mined_rules.origin.min_count,
        n_rules=len(study.mined_rules),
        loading=f"db = wb.load({source!r}{options})" if source else sample,
        calls=study.calls(),
    )


def _table(frame: pd.DataFrame, name: str, caption: str, rows: int | None = None) -> None:
    article.table(frame, name, caption, rows, _FORMATS)
