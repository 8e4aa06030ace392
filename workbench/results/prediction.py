"""Suggests items for new baskets from rules, and scores the suggestions on held-out baskets."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.arrays import Array, descending_ranks, offsets, sorted_positions
from workbench.catalogue import Catalogue
from workbench.kernels.machine import aligned_words
from workbench.kernels.rule_matching import BLOCK_BASKETS, WIDTH, Ranked, suggest
from workbench.labels import Label
from workbench.measures import rule_measure
from workbench.patterns import RULE_COUNTS, Patterns, Sets
from workbench.search.query import whole_number
from workbench.threads import parallel_map
from workbench.transactions import Transactions

if TYPE_CHECKING:
    import pandas as pd


class Suggestions(NamedTuple):
    """Basket b is offered `items[indptr[b]:indptr[b + 1]]`, best first, each by one of `rules`."""

    indptr: Array
    items: Array
    rules: Array

    @property
    def baskets(self) -> Array:
        return np.repeat(np.arange(len(self.indptr) - 1), np.diff(self.indptr))


@dataclass(frozen=True)
class HitRate:
    """How often an item that was hidden from a basket is among the `top` suggestions.

    `rules` is the share of hits for the rules, and `popularity` for the commonest items that the
    basket lacks. `covered` is the share of the baskets that got any suggestion from a rule.
    """

    rules: float
    popularity: float
    covered: float
    n_baskets: int
    top: int

    def __repr__(self) -> str:
        return (
            f"The hidden item is in the top {self.top:,} for {self.rules:.1%} of "
            f"{self.n_baskets:,} baskets by the rules, and for {self.popularity:.1%} by "
            f"popularity. The rules suggest something for {self.covered:.1%}."
        )


class Recommender:
    """Ranks the items that rules offer: by confidence, then the commoner item, then by label."""

    def __init__(
        self, catalogue: Catalogue, antecedents: Sets, consequents: Sets, confidence: Array
    ) -> None:
        self.catalogue = catalogue
        rule = np.repeat(np.arange(len(consequents)), consequents.lengths)
        is_offered = (consequents.items >= 0) & ~np.isnan(confidence[rule])
        rule, item = rule[is_offered], consequents.items[is_offered]
        rarity = descending_ranks(catalogue.item_counts)
        order = sorted_positions(descending_ranks(confidence[rule]), rarity[item], item)
        self._rule, self._item = rule[order], item[order]
        antecedents = antecedents.take(self._rule)

        # Only the items that the rules name get a bitset.
        named = np.zeros(catalogue.n_items + 1, np.bool_)
        named[self._item] = named[np.maximum(antecedents.items, ~antecedents.items)] = True
        self._n_named = int(named.sum())
        self._column = np.where(named, np.cumsum(named) - 1, self._n_named).astype(np.int32)
        signed = np.concatenate([self._column, ~self._column[::-1]])
        self._ranked = Ranked(
            self._column[self._item], antecedents.indptr, signed[antecedents.items]
        )

    @classmethod
    def of_rules(cls, rules: Patterns) -> Recommender:
        sides = rules.sides["antecedent"], rules.sides["consequent"]
        return cls(rules.catalogue, *sides, _confidence(rules))

    @classmethod
    def of_popularity(cls, catalogue: Catalogue) -> Recommender:
        """Each item is offered by a rule with an empty antecedent, which every basket meets."""
        items = np.flatnonzero(catalogue.item_counts)[:, None]
        sides = Sets.from_matrix(items[:, :0]), Sets.from_matrix(items)
        return cls(catalogue, *sides, np.ones(len(items)))

    def suggest(self, db: Transactions, top: int) -> Suggestions:
        columns = self._column[db.codes_in(self.catalogue)[: db.n_items]][db.indices]
        top = max(min(top, self._n_named), 1)

        def work(start: int) -> tuple[Array, Array]:
            indptr = db.indptr[start : start + BLOCK_BASKETS + 1]
            bitsets = aligned_words(2 * (self._n_named + 1) * WIDTH).reshape(-1, WIDTH)
            bitsets.fill(0)
            n_given = np.zeros(len(indptr) - 1, np.int64)
            given = np.empty((len(n_given), top), np.int64)
            suggest(indptr, columns, self._ranked, bitsets, n_given, given)
            return n_given, given[np.arange(top) < n_given[:, None]]

        blocks = parallel_map(work, range(0, max(len(db), 1), BLOCK_BASKETS), None, "Predicting")
        n_given, given = map(np.concatenate, zip(*blocks, strict=True))
        return Suggestions(offsets(n_given), self._item[given], self._rule[given])


def predict(recommender: Recommender, db: Catalogue, top: int) -> list[list[Label]]:
    """The labels suggested for each basket, best first."""
    suggested = recommender.suggest(_held_here(db), _checked_top(top))
    labels = recommender.catalogue.decode(suggested.items.tolist())
    return [list(labels[start:stop]) for start, stop in pairwise(suggested.indptr.tolist())]


def explained(rules: Patterns, recommender: Recommender, db: Catalogue, top: int) -> pd.DataFrame:
    """A row for each suggestion, with the rule behind it."""
    import pandas as pd

    db = _held_here(db)
    suggested = recommender.suggest(db, _checked_top(top))
    baskets, labels = suggested.baskets, rules.catalogue.labels
    return pd.DataFrame(
        {
            "basket": pd.Index(db.ids).take(baskets),
            "rank": np.arange(len(baskets)) - suggested.indptr[baskets] + 1,
            "item": np.fromiter(labels, object, len(labels))[suggested.items],
            "antecedent": rules.sides["antecedent"].take(suggested.rules).to_tuples(labels),
            "confidence": _confidence(rules)[suggested.rules],
            "count": rules.columns["count"][suggested.rules],
            "rule": suggested.rules,
        }
    )


def hit_rate(recommender: Recommender, db: Catalogue, top: int, seed: int) -> HitRate:
    """Hides one item of each basket that has two or more, and predicts from the rest."""
    top, mined = _checked_top(top), recommender.catalogue
    shown, hidden = hide_one_item(_held_here(db), seed)
    hidden = db.codes_in(mined)[hidden]

    def share_of_hits(suggested: Suggestions) -> float:
        return int(np.count_nonzero(suggested.items == hidden[suggested.baskets])) / len(shown)

    by_rules = recommender.suggest(shown, top)
    by_popularity = Recommender.of_popularity(mined).suggest(shown, top)
    covered = int(np.count_nonzero(np.diff(by_rules.indptr))) / len(shown)
    return HitRate(share_of_hits(by_rules), share_of_hits(by_popularity), covered, len(shown), top)


def hide_one_item(db: Transactions, seed: int) -> tuple[Transactions, Array]:
    """The baskets of two or more items, each less one item at random, and those items' codes."""
    rows = np.flatnonzero(np.diff(db.indptr) >= 2)
    if not len(rows):
        raise ValueError("A hit rate needs baskets of two or more items: one to hide, one to show.")
    baskets = Sets(db.indptr, db.indices).take(rows)
    # In label order, so that the draw does not depend on how each basket was written down.
    owners = np.repeat(np.arange(len(rows)), baskets.lengths)
    items = baskets.items[sorted_positions(owners, baskets.items)]
    hidden = baskets.indptr[:-1] + np.random.default_rng(seed).integers(baskets.lengths)
    shown = Transactions(offsets(baskets.lengths - 1), np.delete(items, hidden), db.labels)
    return shown, items[hidden]


def _confidence(rules: Patterns) -> Array:
    counts = (rules.columns[name] for name in RULE_COUNTS)
    return rule_measure("confidence", len(rules.catalogue), *counts)


def _checked_top(top: int) -> int:
    if checked := whole_number({"top": top}, "top"):
        return checked
    raise ValueError("top must be a whole number of 1 or more, not None.")


def _held_here(db: Catalogue) -> Transactions:
    if isinstance(db, Transactions):
        return db
    raise ValueError("Predicting needs the baskets in this process. On a cluster, call collect().")
