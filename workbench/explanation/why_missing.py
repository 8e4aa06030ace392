"""Where a result lists a pattern or, from the definition of its family, why it does not."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.counting import count_sets, count_violations
from workbench.labels import Label, label_text, set_text
from workbench.measures import fisher_p
from workbench.measures.strength import exact_strength, strengths
from workbench.mine.one_itemset import bounds
from workbench.patterns import Sets
from workbench.results import Result
from workbench.transactions import Transactions

_MAX_ITEMS_FOR_ALL_SUBSETS = 16

Reasons = Iterator[str]


class Question(NamedTuple):
    """A pattern, as the codes of each side, and the result in which it is looked for."""

    db: Transactions
    result: Result
    sides: list[list[int]]

    @property
    def codes(self) -> list[int]:
        return [code for side in self.sides for code in side]

    @property
    def images(self) -> list[list[int]]:
        """The itemset and, where the result takes the two for one, its mirror image."""
        mirrored = self.result.family == "collective" and self.setting("negations")
        return [self.codes, [~code for code in self.codes]] if mirrored else [self.codes]

    def setting(self, name: str, default: Any = None) -> Any:
        return self.result.parameters.get(name, default)

    def items_of(self, name: str) -> set[int]:
        return set() if self.setting(name) is None else set(self.db.encode(self.setting(name)))

    def falls_short(self, value: Fraction | float, name: str) -> bool:
        """Whether `value` misses the threshold, which is the decimal that was typed."""
        typed = self.setting(name)
        if typed is None:
            return False
        return not value >= (typed if typed == np.inf else Fraction(str(typed)))

    def count_of(self, codes: Sequence[int]) -> int:
        return self.db.count(self.db.decode(codes))

    def text(self, codes: Sequence[int]) -> str:
        return set_text(self.db.decode(sorted(codes, key=lambda code: max(code, ~code))))


def verdict(
    db: Transactions, result: Result, sides: Sequence[Sequence[Label]]
) -> tuple[int | None, str | None]:
    """The pattern's row in `result` and None, or None and the reasons for its absence."""
    question = Question(db, result, [db.encode(side) for side in sides])
    if (len(sides) == 1) != ("itemset" in result.sides):
        kind = "itemsets, so give no consequent" if len(sides) == 2 else "rules: give a consequent"
        raise ValueError(f"That result holds {kind}.")
    names = ["itemset"] if len(sides) == 1 else ["antecedent", "consequent"]
    for spelt in [[image] for image in question.images] if len(sides) == 1 else [question.sides]:
        is_it = np.ones(len(result), np.bool_)
        for name, codes in zip(names, spelt, strict=True):
            is_it &= _holding(result.sides[name], codes) & (
                result.sides[name].lengths == len(codes)
            )
        if is_it.any():
            return int(is_it.argmax()), None
    reasons = [*_constraints(question), *_DEFINITIONS[result.family](question)]
    return None, " ".join(reasons) or _left_out(question)


def weakest_subset(
    db: Transactions, codes: Sequence[int], *, pairs_only: bool = False
) -> tuple[list[int], Fraction | float]:
    """The weakest subset of two or more items, and its exact strength: the set's level.

    Past 16 items, only the pairs and the whole set are tried.
    """
    sizes: Sequence[int] = [2] if pairs_only else range(2, len(codes) + 1)
    if len(sizes) >= _MAX_ITEMS_FOR_ALL_SUBSETS:
        sizes = [2, len(codes)]
    subsets = Sets.from_lists([subset for size in sizes for subset in combinations(codes, size)])
    violations = count_violations(db, subsets)
    row = int(strengths(db, subsets, violations).argmin())
    item_counts = db.counts_of(subsets[row]).tolist()
    return subsets[row].tolist(), exact_strength(len(db), violations[row], item_counts)


def _holding(sets: Sets, codes: Sequence[int]) -> Array:
    return sets.sum(np.isin(sets.items, codes)) == len(codes)


def _constraints(q: Question) -> Reasons:
    count, least = max(map(q.count_of, q.images)), q.result.origin.min_count
    if least is None and q.result.family != "collective":
        least = 1
    if least is not None and count < least:
        yield f"It is too rare: its count is {count:,}, and the threshold is {least:,}."
    size = len(q.codes)
    if size < (q.setting("min_length") or 0):
        yield f"It is shorter than min_length={q.setting('min_length')}."
    if size > (q.setting("max_length") or size):
        yield f"It is longer than max_length={q.setting('max_length')}."
    include, exclude = q.items_of("include"), q.items_of("exclude")
    if not any(include <= set(image) and exclude.isdisjoint(image) for image in q.images):
        if lacking := include.difference(q.codes):
            yield f"It lacks {q.text(list(lacking))}, which include= asks for."
        if barred := exclude.intersection(q.codes):
            yield f"It holds {q.text(list(barred))}, which exclude= bars."
    if min(q.codes) < 0 and not q.setting("negations"):
        yield "It holds an absence, and the result was mined without negations."


def _best_extension(q: Question) -> tuple[str, int]:
    """The item that is most often with the set, and how often."""
    counts = q.db.take(q.db.matches(q.db.decode(q.codes))).item_counts.copy()
    counts[[code for code in q.codes if code >= 0]] = 0
    return label_text(q.db.labels[counts.argmax()]), int(counts.max())


def _closed(q: Question) -> Reasons:
    item, count = _best_extension(q)
    if count and count == q.count_of(q.codes):
        yield f"It is not closed: every basket that holds it also holds {item}."


def _maximal(q: Question) -> Reasons:
    item, count = _best_extension(q)
    if count >= (q.result.origin.min_count or 1):
        yield f"It is not maximal: with {item} added it is still frequent, with count {count:,}."


def _generators(q: Question) -> Reasons:
    count = q.count_of(q.codes)
    for subset in combinations(q.codes, len(q.codes) - 1):
        if subset and q.count_of(subset) == count:
            yield f"It is not a generator: its subset {q.text(subset)} has the same count."
            return


def _non_derivable(q: Question) -> Reasons:
    if q.setting("depth") is not None:
        return
    # The gap between the bounds at least halves with each item.
    if len(q.codes) > len(q.db).bit_length() + 1:
        yield f"It is derivable, as is every set this long in {len(q.db):,} baskets."
    elif (found := bounds(q.db, q.db.decode(q.codes))).derivable:
        yield f"It is derivable: its subsets' counts fix its own at {found.count:,}."


def _collective(q: Question) -> Reasons:
    if len(q.codes) < 2:
        yield "A strongly collective set has at least two items."
        return
    subset, level = weakest_subset(q.db, q.codes, pairs_only=not q.setting("verify", True))
    if not level > 1 or q.falls_short(level, "level"):
        whose = (
            "its strength"
            if len(subset) == len(q.codes)
            else f"the strength of its subset {q.text(subset)}"
        )
        needed = f"reach {q.setting('level')}" if q.setting("level") else "exceed 1"
        yield f"It is too weak: {whose} is {float(level):.6g}, which does not {needed}."
    if (alpha := q.setting("alpha")) is not None:
        pairs = Sets.from_lists(list(combinations(q.codes, 2)))
        left, right = q.db.counts_of(pairs.items).reshape(-1, 2).T
        p = fisher_p(len(q.db), count_sets(q.db, pairs), left, right)
        tests = comb(q.db.n_items, 2) * len(q.images)
        if p.max() * tests > alpha:
            yield (
                f"It could be chance: the pair {q.text(pairs[p.argmax()].tolist())} has "
                f"p = {p.max():.2g}, and alpha={alpha} over {tests:,} pairs allows "
                f"{alpha / tests:.2g}."
            )
    if q.setting("maximal"):
        sets = q.result.sides["itemset"]
        holders = np.any([_holding(sets, image) for image in q.images], axis=0)
        if holders.any():
            larger = sets[int(holders.argmax())].tolist()
            yield f"It is not maximal: the result lists {q.text(larger)}."


def _rules(q: Question) -> Reasons:
    for name, side in zip(("antecedent", "consequent"), q.sides, strict=True):
        allowed = q.items_of(name)
        barred = [code for code in side if allowed.isdisjoint({code, max(code, ~code)})]
        if q.setting(name) is not None and barred:
            yield f"{name}= does not allow {q.text(barred)} on that side."
    antecedent, consequent = q.sides
    if len(consequent) > (most := q.setting("max_consequent", 1) or len(consequent)):
        yield f"Its consequent is longer than max_consequent={most}."
    absences, most = sum(code < 0 for code in q.codes), q.setting("max_negations", 1)
    if absences == len(q.codes):
        yield "A rule needs at least one item that is present."
    elif q.setting("negations") and most is not None and absences > most:
        yield f"It has more absences than max_negations={most}."
    if not q.count_of(q.codes):
        return
    confidence = _confidence(q, antecedent)
    lift = confidence / _confidence(q, [])
    for name, value in {"confidence": confidence, "lift": lift}.items():
        if q.falls_short(value, f"min_{name}"):
            yield f"Its {name} is {float(value):.6g}, below min_{name}={q.setting(f'min_{name}')}."
    if q.setting("min_improvement") is not None:
        yield from _improvement(q, confidence)


def _confidence(q: Question, antecedent: Sequence[int]) -> Fraction:
    return Fraction(q.count_of([*antecedent, *q.sides[1]]), q.count_of(antecedent))


def _improvement(q: Question, confidence: Fraction) -> Reasons:
    antecedent = q.sides[0]
    for size in reversed(range(len(antecedent))):
        for simpler in combinations(antecedent, size):
            gain = confidence - (rival := _confidence(q, simpler))
            if gain <= 0 or q.falls_short(gain, "min_improvement"):
                yield (
                    f"It improves too little on a simpler rule: its confidence is "
                    f"{float(confidence):.4g}, and {q.text(simpler)} ⇒ {q.text(q.sides[1])} has "
                    f"{float(rival):.4g}."
                )
                return


def _left_out(q: Question) -> str:
    """For a pattern that meets every threshold and constraint."""
    causes = []
    if (top := q.setting("top")) is not None:
        causes.append(f"it ranks outside the top {top:,}")
    if q.setting("depth") is not None:
        causes.append(f"it is derivable at depth={q.setting('depth')}")
    if q.setting("maximal"):
        causes.append("it lies within a larger set that is not listed")
    if q.result.family == "rules" and top is None:
        causes.append("its items are not among the itemsets that the rules were made from")
    if top != len(q.result) and not q.result.origin.complete:
        causes.append("it was dropped when rows of the result were selected")
    return f"It meets every threshold and constraint, but {', or '.join(causes)}."


_DEFINITIONS: dict[str, Callable[[Question], Reasons]] = {
    "frequent": lambda _: iter(()),
    "closed": _closed,
    "maximal": _maximal,
    "generators": _generators,
    "non_derivable": _non_derivable,
    "collective": _collective,
    "rules": _rules,
}
