"""Slow, obvious twins of the miners, straight from the definitions and in exact arithmetic."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb, inf, nan, prod

from hypothesis import strategies as st

from workbench import Not
from workbench.labels import label_key


def databases(n_items=6, most=14):
    """Small data with empty baskets, repeated baskets, and often an item in every basket."""
    basket = st.lists(st.booleans(), min_size=n_items, max_size=n_items)
    rows = st.lists(st.tuples(basket, st.sampled_from([1, 1, 1, 2, 3])), max_size=most)
    return st.builds(
        lambda rows, always: [
            [item for item, has in zip("abcdefgh", row, strict=False) if has or item in always]
            for row, repeats in rows
            for _ in range(repeats)
        ],
        rows,
        st.sampled_from(["", "", "", "c", "ae"]),
    )


def items_of(baskets):
    return sorted({item for basket in baskets for item in basket}, key=label_key)


def subsets(items, least=1):
    return [s for size in range(least, len(items) + 1) for s in combinations(items, size)]


def flip(item):
    return item.item if isinstance(item, Not) else Not(item)


def mirror(itemset):
    return tuple(map(flip, itemset))


def n_absent(itemset):
    return sum(isinstance(item, Not) for item in itemset)


def signings(itemset):
    return product(*((item, Not(item)) for item in itemset))


def count(baskets, itemset):
    def holds(basket, item):
        return item.item not in basket if isinstance(item, Not) else item in basket

    return sum(all(holds(basket, item) for item in itemset) for basket in baskets)


def labels_key(itemset):
    return [label_key(item) for item in itemset], [isinstance(item, Not) for item in itemset]


def in_order(scores):
    return sorted(scores, key=lambda s: (-scores[s], len(s), labels_key(s)))


def frequent(baskets, min_count):
    counts = {itemset: count(baskets, itemset) for itemset in subsets(items_of(baskets))}
    return {itemset: n for itemset, n in counts.items() if n >= min_count}


def closed(baskets, min_count):
    found = frequent(baskets, min_count)
    return {s: n for s, n in found.items() if all(found[t] < n for t in found if set(s) < set(t))}


def maximal(baskets, min_count):
    return largest(frequent(baskets, min_count))


def largest(found):
    return {s: value for s, value in found.items() if not any(set(s) < set(t) for t in found)}


def generators(baskets, min_count):
    found = frequent(baskets, min_count)
    return {s: n for s, n in found.items() if all(found[t] > n for t in subsets(s)[:-1])}


def bounds(counts, itemset, depth=inf):
    """The chapter's rules. `counts` holds every proper subset, the empty one too."""
    lower, upper = [0], []
    for start in subsets(itemset, 0)[:-1]:
        between = [j for j in subsets(itemset, 0)[:-1] if set(start) <= set(j)]
        value = sum((-1) ** (len(itemset) - len(j) + 1) * counts[j] for j in between)
        if len(itemset) - len(start) <= depth:
            (upper if (len(itemset) - len(start)) % 2 else lower).append(value)
    return max(lower), min(upper)


def non_derivable(baskets, min_count, depth=inf):
    found = frequent(baskets, min_count)
    counts = found | {(): len(baskets)}
    return {s: n for s, n in found.items() if len(set(bounds(counts, s, depth))) == 2}


def strength(baskets, itemset):
    n = len(baskets)
    v = 1 - Fraction(count(baskets, itemset) + count(baskets, mirror(itemset)), n)
    shares = [Fraction(count(baskets, [item]), n) for item in itemset]
    expected = 1 - prod(shares) - prod(1 - p for p in shares)
    above, below = (1 - v) * expected, (1 - expected) * v
    return above / below if below else inf if above else nan


def fisher(baskets, pair):
    n, (left, right) = len(baskets), (count(baskets, [item]) for item in pair)
    tail = range(count(baskets, pair), min(left, right) + 1)
    return Fraction(sum(comb(left, k) * comb(n - left, right - k) for k in tail), comb(n, right))


def collective(baskets, level, verify=True, negations=False, alpha=None):
    """Each set's level, in both of its images. With no `level`, all levels above 1."""
    items, levels = items_of(baskets), {}
    n_tests = comb(len(items), 2) * (2 if negations else 1)
    for itemset in subsets(items, 2):
        for signed in signings(itemset) if negations else [itemset]:
            below = [s for s in combinations(signed, len(signed) - 1) if len(s) > 1]
            if not all(s in levels for s in below):
                continue
            own = strength(baskets, signed) if verify or not below else inf
            by_chance = alpha and not below and fisher(baskets, signed) * n_tests > alpha
            if own > 1 and own >= (level or 1) and not by_chance:
                levels[signed] = min([own, *(levels[s] for s in below)])
    return levels


def is_listed_image(itemset):
    return (2 * n_absent(itemset), isinstance(itemset[0], Not)) <= (len(itemset), False)


def rules(baskets, itemsets, min_confidence=0, max_consequent=1):
    """The three counts of each confident rule, by its two sides."""
    found = {}
    for itemset in itemsets:
        for consequent in subsets(itemset)[:-1]:
            antecedent = tuple(item for item in itemset if item not in consequent)
            counts = [count(baskets, side) for side in (itemset, antecedent, consequent)]
            confident = counts[0] and Fraction(counts[0], counts[1]) >= min_confidence
            if confident and len(consequent) <= max_consequent:
                found[antecedent, consequent] = tuple(counts)
    return found


def improvement(baskets, antecedent, consequent):
    confidences = [
        Fraction(count(baskets, part + consequent), count(baskets, part))
        for part in subsets(antecedent, 0)
    ]
    return confidences[-1] - max(confidences[:-1])


def constraints(data, baskets, negations=False):
    """Draw constraints, of which most are left out."""
    items = items_of(baskets)
    named = data.draw(st.lists(st.sampled_from(items), unique=True, max_size=3)) if items else []
    cut, shortest = data.draw(st.integers(0, len(named))), data.draw(st.integers(1, 4))
    include = [Not(i) if negations and data.draw(st.booleans()) else i for i in named[:cut]]
    drawn = {
        "include": include,
        "exclude": named[cut:],
        "min_length": shortest,
        "max_length": shortest + data.draw(st.integers(0, 2)),
    }
    return {name: value for name, value in drawn.items() if data.draw(st.integers(0, 2)) == 0}


def admits(itemset, include=(), exclude=(), min_length=1, max_length=inf):
    banned = {*exclude, *mirror(exclude)}
    right_items = set(include) <= set(itemset) and not banned & set(itemset)
    return right_items and min_length <= len(itemset) <= max_length


@cache
@cache
def fisher_tail(n, both, left, right):
    tail = range(both, min(left, right) + 1)
    ways = sum(comb(right, k) * comb(n - right, left - k) for k in tail)
    return Fraction(ways, comb(n, left))
