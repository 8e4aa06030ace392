"""Products mixed with attributes of their buyers: items of widely varying density."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from workbench.labels import Label, Not
from workbench.plots.style import GREY, INK, ORANGE, SKY, Plot, label_axes, new_figure
from workbench.report.exclusion import without_items
from workbench.report.item_columns import ItemColumns
from workbench.results import Result
from workbench.transactions import Transactions

KINDS = ("products", "mixed", "attributes")


def attributes_of(db: Transactions) -> set[Label]:
    """The labels of the form `column=value`."""
    return {label for labels in ItemColumns(db).labels.values() for label in labels}


def without_attributes(db: Transactions) -> Transactions:
    return without_items(db, attributes_of(db))


def densities(db: Transactions) -> pd.DataFrame:
    """How many products and attributes there are, and the shares of baskets that they are in."""
    attributes = attributes_of(db)
    kinds = ["attributes" if label in attributes else "products" for label in db.labels]
    shares = pd.Series(db.item_counts / len(db)).groupby(kinds)
    table = shares.agg(items="size", rarest="min", median="median", commonest="max")
    return table.rename_axis("kind")


def with_kinds(pairs: Result) -> pd.DataFrame:
    """Pairs with their lift and strength, and whether they join products, attributes or both."""
    attributes = attributes_of(pairs.data)

    def kind(pair: Iterable[Label]) -> str:
        items = [label.item if isinstance(label, Not) else label for label in pair]
        return KINDS[len(attributes.intersection(items))]

    frame = pairs.to_frame(["lift", "strength"])
    frame = frame[["itemset", "count", "support", "lift", "strength"]]
    return frame.assign(kind=list(map(kind, frame["itemset"])))


def support_against_strength(pairs: pd.DataFrame, least_support: float) -> Plot:
    """Pairs of strength 0.2 to 20, with a line at the support that a ranking demands."""
    figure, axes = new_figure()
    for kind, colour, marker in zip(KINDS, (SKY, ORANGE, INK), "o^s", strict=True):
        part = pairs[(pairs["kind"] == kind) & pairs["strength"].between(0.2, 20)]
        look = {"color": colour, "marker": marker, "alpha": 0.65, "linewidths": 0}
        axes.scatter(part["support"], part["strength"], 12, label=kind, **look)
    axes.axvline(least_support, color=GREY, linestyle="--", label="cut by support")
    axes.set(xscale="log", yscale="log")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.legend(frameon=False, fontsize=9, markerscale=1.8, loc="upper left")
    label_axes(axes, "Common is not the same as strong", "Support", "Collective strength")
    return figure
