"""The report's sections of findings, each with its words, tables and figures."""

from workbench import article, plots
from workbench.plots.style import label_axes
from workbench.report.analysis import PAIRS_LISTED, RULES_EXAMINED, Analysis
from workbench.report.groups import as_itemsets, encoded
from workbench.report.segments import DIFFERENCES_SOUGHT, SEGMENTS_COMPARED
from workbench.report.wording import counted, show_figure, show_table

_GROUPS_DRAWN = 14
_ABOUT_GROUPS = """
A group is listed once, in place of its parts.

- **Times chance** is how many times as often as by chance two items meet. For a larger group it is
  that of its weakest two.
- **Strength** also asks that the items are seldom seen apart. It runs from 1, for items that
  meet as if drawn blindly, to ∞, for items that never part. It makes no allowance for size.
- **Weakest part** is the least strength of any part of the group, so no item just rides along.
- Items that are **also linked** go with most of the group, but less closely.
"""
_ABOUT_COLUMNS = {
    "customers": "- **Customers** counts the different known customers behind those {noun}.",
    "value": "- **Sales** is price times quantity of these items alone, in those {noun}.",
    "time_halves": "- **Halves by date** says whether the finding still shows in the earlier half "
    "of the {noun} alone, and in the later half alone.",
    "customer_halves": "- **Halves by customer** says the same of two halves that share no "
    "customer. What one large customer makes shows in only one.",
    "random_halves": "- **Random halves** says whether the finding still shows in each of two "
    "random halves of the {noun} alone.",
}
_ABOUT_PAIRS = """
### Every pair

**By chance** is the number of {noun} in which unrelated items would meet. **Plain lift** is the
usual measure: like *times chance*, but with no allowance for size or season.
"""
_ABOUT_RULES = """
A rule says: among {noun} **with** these items, **expect** that one. It is **right in** some of
them, and the **share right** is known as its *confidence*. A rule starts from two items only if
it is then right clearly more often than with either alone. A rule predicts; it shows no cause.
"""


def groups(study: Analysis) -> None:
    if study.groups.empty:
        article.say("No pair of items meets more often than chance explains.")
        return
    about = [text for column, text in _ABOUT_COLUMNS.items() if column in study.groups]
    article.say(_ABOUT_GROUPS + "\n".join(about), noun=study.noun)
    caption = "Groups, strongest first."
    if len(study.groups) == study.top:
        caption += f" The search stopped at {study.top:,}; --top raises that."
    show_table(study, study.groups, "groups", caption)
    drawn = encoded(study.db, study.groups["itemset"].head(_GROUPS_DRAWN))
    network = plots.network(as_itemsets(study.db, drawn))
    label_axes(network.axes[0], "The strongest groups")
    show_figure(study, network, "groups")

    article.say(_ABOUT_PAIRS, noun=study.noun)
    caption = "The pairs that are beyond chance, strongest first, whether or not in a group."
    if len(study.mined_pairs) >= PAIRS_LISTED:
        caption += f" There are more than these {PAIRS_LISTED:,}."
    show_table(study, study.pairs, "pairs", caption, ranked=True)


def by_value(study: Analysis) -> None:
    """With its own heading, since the section needs prices."""
    if study.by_value is None or study.by_value.empty:
        return
    commonest = study.pairs.nlargest(len(study.by_value), "count")
    article.say(
        """
        ## Pairs that bring in the most money

        The commonest pairs need not earn the most. Of the {pairs} here, {n_common:,} would also be
        in a list of that length by number of {noun}.
        """,
        pairs=counted(len(study.by_value), "pair"),
        n_common=len(set(commonest["itemset"]) & set(study.by_value["itemset"])),
        noun=study.noun,
    )
    caption = "The pairs of goods with the highest sales. For the rest, sort the table above."
    show_table(study, study.by_value, "by_value", caption)


def avoiding(study: Analysis) -> None:
    columns = study.columns
    if study.all_avoiding.empty:
        text = "No pair keeps apart by more than chance explains."
    else:
        text = "These meet far less often than chance would have them."
        if not (columns.is_unnamed_table or columns.names):
            text += " They may be substitutes, or be bought by different kinds of customer."
    if columns.is_unnamed_table:
        text += (
            " Most {noun} have the same size, as the rows of a table do. Two items that never meet"
            " may then be values of one column, so such pairs are left out."
        )
    elif columns.names:
        text += " Two values of one column cannot meet, so such pairs are left out."
    article.say(text, noun=study.noun)
    if len(study.all_avoiding):
        caption = (
            "Strength here is that of one item with the other's absence. Strongest first, "
            "but pairs that repeat items from higher up come last."
        )
        headings = {"count": f"{study.noun.capitalize()} with both"}
        show_table(study, study.all_avoiding, "avoiding", caption, headings, ranked=True)


def rules(study: Analysis) -> None:
    if study.all_rules.empty:
        article.say("No rule is both confident and beyond chance.")
        return
    article.say(_ABOUT_RULES, noun=study.noun)
    caption = "Surest first, but rules that repeat items from higher up come last."
    if len(study.mined_rules) == RULES_EXAMINED:
        caption += f" The {RULES_EXAMINED:,} most significant rules were examined."
    show_table(study, study.all_rules, "rules", caption, {"count": "Right in"}, ranked=True)


def differences(study: Analysis) -> None:
    """With its own heading, since the section needs `by`."""
    if study.comparison is None:
        return
    segments, found = study.comparison
    text = """
    ## What differs by {by}

    Each {which} is compared with all the others together. These shares make no allowance for
    size: where the {noun} have more items, most things are commoner.
    """
    is_cut = len(segments) > SEGMENTS_COMPARED
    which = f"of the {SEGMENTS_COMPARED} largest parts" if is_cut else "part"
    article.say(text, by=study.by, which=which, noun=study.noun)
    headings = {
        "segment": str(study.by),
        "support": "Share there",
        "support_elsewhere": "Share elsewhere",
    }
    if len(found):
        caption = f"Up to {DIFFERENCES_SOUGHT} items or pairs for each part, its surest first."
        show_table(study, found, "differences", caption, headings)
    show_table(study, segments, "segments", "The parts, largest first.", headings)


def summary(study: Analysis) -> None:
    """With its own heading. Where nothing is beyond chance, a summary would be one of noise."""
    if study.pairs.empty or not len(study.summary):
        return
    article.say(
        """
        ## The data in a few sets

        If the {noun} were written out in shorthand, these sets of items would most deserve a sign
        of their own. At least one of them is in {baskets_covered:.0%} of the {noun}, and they stand
        for {entries_covered:.0%} of all entries. They describe what is typical, and are not tested
        against chance.
        """,
        noun=study.noun,
        **study.summary.summary,
    )
    caption = "The set that shortens the description most is first."
    if (n_sampled := len(study.summary.catalogue)) < len(study.db):
        caption += f" The figures are those of a random {n_sampled:,} of the {study.noun}."
    table = study.summary.to_frame()[["itemset", "count", "support"]]
    show_table(study, table, "summary", caption)


def by_support(study: Analysis) -> None:
    common = study.by_support
    if common.empty:
        article.say("No basket holds two items.")
        return
    text = "Here the {n} commonest are made of {n_items} items, with a median lift of {lift:.2f}."
    listed = [set(group) for group in study.groups["itemset"]]
    n_shared = sum(any(group.issuperset(items) for group in listed) for items in common["itemset"])
    if listed:
        text += " The groups above include {shared} of them."
    article.say(
        text,
        n=len(common),
        n_items=len(set().union(*common["itemset"])),
        lift=common["lift"].median(),
        shared=n_shared or "none",
    )
    show_table(study, common, "by_support", "The commonest sets of two or more items.")
