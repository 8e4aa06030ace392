"""The report's closing sections: what was read, and how the findings were made."""

from collections.abc import Mapping
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd

from workbench import article, plots
from workbench.article import markdown
from workbench.report.analysis import KINDS_OF_TEST, Analysis, keywords
from workbench.report.avoidance import MAX_LIFT
from workbench.report.baseline import MIN_LIFT, period_of, strata_of
from workbench.report.corroboration import HALF_ALPHA
from workbench.report.item_columns import ITEMS_PAIRED
from workbench.report.rule_selection import MIN_CONFIDENCE
from workbench.report.wording import bullets, show_figure, show_table

_FIRST_BASKETS = 3
_ITEMS_DRAWN = 15
_SAMPLE = """from workbench.studies.journey import complete_journey
db = complete_journey(keep=True)"""
_METHOD = """
- **Chance.** Large baskets hold more of everything, and the items of one season meet in that
  season. So the {noun} are sorted into {strata}{alike}, and chance is independence inside each.
- **The test** is Fisher's exact test, pooled over those classes. The risk of {alpha:g} is shared
  among {kinds} kinds of pattern, and among all the patterns of each kind that could have been tried
  ({n_pairs:,} for pairs that go together). It takes the {noun} to be independent, so a few
  customers who come back often can make a pattern by themselves.
- **Halves.** A finding shows in a half if the same test gives p ≤ {half_alpha:g} there. It was
  chosen on all the data, so this checks that it is widespread, and is no fresh proof.
- **Groups** are strongly collective itemsets, and are in at least {pair_count:,} {noun}.
- **Items that keep apart** are sought among the {n_paired:,} commonest, and meet at most
  {max_lift:g} times as often as by chance.
- **Rules** hold in at least {rule_count:,} {noun}, with a confidence of at least {confidence:.0%}
  that is at least {min_lift:g} times chance.

In the folder of the data, these calls give the same tables.

```python
import workbench as wb
from workbench import report

{loading}
{calls}
```
"""


def what_was_read(study: Analysis) -> None:
    db = study.db
    sizes = np.diff(db.indptr) if len(db) else np.zeros(1, np.int64)
    text = """
    The {n:,} {noun} have {entries:,} entries of {m:,} different items. The middle one in size has
    {median:g}, the largest has {largest:,}, and {small:.0%} have fewer than two.
    """
    article.say(
        text,
        n=len(db),
        noun=study.noun,
        entries=int(sizes.sum()),
        m=np.count_nonzero(db.item_counts),
        median=np.median(sizes),
        largest=int(sizes.max()),
        small=np.mean(sizes < 2),
    )
    if db.notes:
        notes = bullets(markdown("{note}", note=note) for note in db.notes)
        text = "What was assumed, merged or dropped, which bears on every figure here:\n\n{notes}"
        article.say(text, notes=notes)
    else:
        article.say("Nothing was merged or dropped.")

    first = db.take(slice(_FIRST_BASKETS))
    ids = [", ".join(map(str, id_)) if isinstance(id_, tuple) else str(id_) for id_ in first.ids]
    start = pd.DataFrame({"basket": ids, "holds": list(map(tuple, first.to_lists()))})
    caption = f"The first {study.noun} as they were read, to check against the file."
    show_table(study, start, "first_baskets", caption, {"basket": "Id", "holds": "Items"})
    if len(study.suspects):
        show_table(study, study.suspects, "suspects", "Items that may be placeholders or charges.")
    show_figure(study, plots.item_frequencies(db, _ITEMS_DRAWN), "items")


def profile(study: Analysis) -> None:
    show_figure(study, plots.profile_curve(study.profile), "profile")
    rows = {study.profile.n_within(10**power) - 1 for power in range(1, 7)}
    table = study.profile.to_frame().iloc[sorted(rows - {-1})]
    caption = "The lowest thresholds that stay within 10, 100, 1,000 … sets of items."
    show_table(study, table, "profile", caption)


def thresholds(study: Analysis, source: str | None, reading: Mapping[str, object]) -> None:
    """The choices that were made, and the calls that repeat them."""
    db = study.db
    period = period_of(db)
    alike = [] if study.columns.is_table else ["size"]
    alike += [f"the {period.unit} of {period.column}"] if period else []
    n_strata = len(strata_of(db))
    options = keywords(without_folders(reading))
    article.say(
        _METHOD,
        noun=study.noun,
        strata="one class" if n_strata == 1 else f"{n_strata:,} classes",
        alike=f" by {' and '.join(alike)}" if alike else "",
        alpha=study.alpha,
        kinds=KINDS_OF_TEST,
        n_pairs=comb(db.n_items, 2),
        half_alpha=HALF_ALPHA,
        pair_count=study.mined_pairs.origin.min_count,
        n_paired=min(ITEMS_PAIRED, db.n_items),
        max_lift=MAX_LIFT,
        rule_count=study.mined_rules.origin.min_count,
        confidence=MIN_CONFIDENCE,
        min_lift=MIN_LIFT,
        loading=f"db = wb.load({Path(source).name!r}{options})" if source else _SAMPLE,
        calls=study.calls(),
    )


def without_folders(reading: Mapping[str, object]) -> dict[str, object]:
    """A page gets passed on, and a folder's name may tell of its owner or a client."""
    return {
        name: Path(value).name if name in ("lookup", "join") and isinstance(value, str) else value
        for name, value in reading.items()
    }
