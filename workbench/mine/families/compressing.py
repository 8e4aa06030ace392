"""The itemsets that compress the baskets best."""

from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from workbench.arrays import Array
from workbench.errors import TooManyPatterns
from workbench.loading import Source
from workbench.mine.advice import too_many
from workbench.mine.family import Family, register
from workbench.mine.plain_itemsets import plain_itemsets
from workbench.mine.question import Question, Reasons
from workbench.patterns import Origin, Patterns, Rows, Sets
from workbench.results import Itemsets
from workbench.results.evaluation import RECOMPUTED
from workbench.search.code_table import Compressor
from workbench.search.collectors import Overflow
from workbench.search.compression import compress
from workbench.search.query import Constraints, Query
from workbench.transactions import Transactions

_WORK_PER_SET = 3_000  # A query's effort is a number of sets. Each entry of the data adds one.
_SUGGESTED_TOP = 100


def compressing(db: Source, top: int | None = None, **constraints: Unpack[Constraints]) -> Itemsets:
    """The few itemsets that describe the baskets in the fewest bits, as Krimp and Slim seek them.

    The sets and all single items make a code table. A basket takes each set in turn, longest first,
    that fits what it still has uncovered. `usage` is the number of baskets that take a set, and
    `bits_saved` is what the description would grow by without it. The result's `summary` has the
    bits, their ratio to those of single items alone, and the shares of baskets and entries that the
    sets cover. The search is a heuristic, and always gives the same table for the same baskets.

    Constraints on length and items choose rows of the table, and do not change it.

    top: the most sets that the table may have. Without it, every set that saves bits is kept.
    """
    return FAMILY.mine(db, constraints, top=top)


def _find(query: Query, origin: Origin) -> Itemsets:
    db = query.db
    if not len(db.indices):
        nothing = dict.fromkeys(["count", "usage"], np.empty(0, np.int64))
        rows = Rows({"itemset": Sets.from_lists([])}, nothing | {"bits_saved": np.empty(0)})
        return Itemsets.from_rows(origin, rows)
    table = Compressor(db, (query.effort + len(db.indices)) * _WORK_PER_SET)
    plain_bits = table.bits()
    savings = compress(table, query.top, query.threads)
    sets, codes = table.itemsets(table.sets), table.codes[table.sets]
    usage, bits = codes["usage"].astype(np.int64), table.bits()
    summary = {
        "bits": bits,
        "bits_with_single_items": plain_bits,
        "compression_ratio": bits / plain_bits if plain_bits else 1.0,
        "baskets_covered": table.n_covered_baskets() / len(db),
        "entries_covered": float(usage @ sets.lengths / len(db.indices)),
    }
    columns = {"count": codes["count"].astype(np.int64), "usage": usage, "bits_saved": savings}
    rows = Rows({"itemset": sets}, columns).take(np.flatnonzero(query.admits(sets)))
    if rows.n_rows > query.limit:
        raise Overflow
    return Itemsets.from_unsorted(replace(origin, summary=summary), rows)


def _refusal(query: Query) -> TooManyPatterns:
    if query.top and query.top > query.limit:
        return too_many(query, None)
    top = min(_SUGGESTED_TOP, query.limit)
    message = f"This search passes the limit of {query.limit:,} itemsets, or of work on them."
    if query.top and query.top <= top:
        return TooManyPatterns(
            f"{message} Mine a sample, such as db.split(0.1)[0], or raise limit."
        )
    return TooManyPatterns(f"{message} top={top} would stop sooner. Or raise limit.", {"top": top})


def _why_empty(query: Query) -> str:
    if query.is_constrained and len(FAMILY.answer(query.unconstrained())):
        return "No set in the code table meets the constraints on length and items. Loosen them."
    return "No itemset was found that describes these baskets in fewer bits than single items do."


def _table_of(db: Transactions, sets: Sets) -> tuple[Compressor, Array]:
    """A code table of just these sets, and their codes in it."""
    table = Compressor(db)
    codes = table.new_codes(sets)
    table.toggle(codes, -np.inf)
    return table, codes


def _why_missing(q: Question) -> Reasons:
    if len(q.codes) < 2:
        yield "Every single item is in the code table, and only the longer sets are listed."
        return
    if min(q.codes) < 0 or not q.count_of(q.codes):
        return
    table, _ = _table_of(q.db, q.result.sides["itemset"])
    (gain,) = table.toggle(table.new_codes(Sets.from_lists([q.codes])), np.inf)
    usage = table.codes["usage_when_tried"][-1]
    if not usage:
        yield "No basket would use it: listed sets that come first cover some of its items."
    elif gain <= 0:
        yield (
            f"It does not pay: beside the listed sets, {usage:,} baskets would use it, and the "
            f"description would be {-gain:,.1f} bits longer."
        )


def _other_causes(_: Question) -> Reasons:
    yield "the search, which is a heuristic, passed it over, though it would save some bits"


def _recomputed(column: str, patterns: Patterns) -> Array | None:
    """A column for other baskets, with these patterns as the whole code table."""
    sets = plain_itemsets(patterns)
    if sets is None or not len(patterns.data.indices):
        return None
    table, codes = _table_of(patterns.data, sets)
    if column == "usage":
        return table.codes["usage"][codes].astype(np.int64)
    return 0.0 - table.toggle(codes, np.inf)


_COLUMNS = "usage", "bits_saved"
RECOMPUTED.update({column: partial(_recomputed, column) for column in _COLUMNS})
FAMILY = register(
    Family(
        compressing,
        _find,
        columns=_COLUMNS,
        ranked_by="bits_saved",
        refusal=_refusal,
        why_empty=_why_empty,
        why_missing=_why_missing,
        other_causes=_other_causes,
    )
)
