"""Every figure in the worked example of Zaki and Meira's chapter."""

from collections import defaultdict
from itertools import combinations

import pytest

import workbench as wb
from workbench.measures.derivation import cell_counts
from workbench.studies import chapter
from workbench.studies.examples import from_letters

FREQUENT = {
    6: "B",
    5: "E BE",
    4: "A C D AB AE BC BD ABE",
    3: "AD CE DE ABD ADE BCE BDE ABDE",
}


@pytest.fixture(scope="module")
def db():
    return from_letters(chapter.BASKETS)


def counts(found):
    return {"".join(s): count for s, count in zip(found, found.columns["count"], strict=True)}


def rules(db, items):
    frame = wb.bounds(db, list(items)).to_frame()
    return {"".join(rule.start): rule for rule in frame.itertuples()}


def test_frequent_itemsets(db):
    expected = {s: count for count, sets in FREQUENT.items() for s in sets.split()}
    assert len(expected) == 19
    assert counts(wb.frequent(db, min_count=3)) == expected


def test_maximal_itemsets(db):
    assert counts(wb.maximal(db, min_count=3)) == {"BCE": 3, "ABDE": 3}


def test_closed_itemsets(db):
    expected = {"B": 6, "BE": 5, "BC": 4, "BD": 4, "ABE": 4, "BCE": 3, "ABDE": 3}
    assert counts(wb.closed(db, min_count=3)) == expected


def test_the_largest_set_of_each_equivalence_class_is_closed(db):
    classes = defaultdict(list)
    for itemset in wb.frequent(db, min_count=3):
        classes[db.matches(itemset).tobytes()].append(itemset)
    closed = set(wb.closed(db, min_count=3))
    assert {max(members, key=len) for members in classes.values()} == closed
    assert set(wb.maximal(db, min_count=3)) < closed < set(wb.frequent(db, min_count=3))


def test_three_items_partition_the_baskets(db):
    assert cell_counts(db, list("ABC")).tolist() == [[[0, 0], [0, 2]], [[0, 0], [2, 2]]]


def test_generalized_itemsets(db):
    assert db.count(["A", "B", wb.Not("C")]) == 2
    assert db.count(["C", wb.Not("A"), wb.Not("D")]) == 1


def test_inclusion_exclusion(db):
    def subsets(items):
        return [s for size in range(len(items) + 1) for s in combinations(items, size)]

    for itemset in subsets("ABCDE"):
        for absent in subsets(itemset):
            present = [item for item in itemset if item not in absent]
            terms = [(-1) ** len(more) * db.count([*present, *more]) for more in subsets(absent)]
            assert sum(terms) == db.count([*present, *map(wb.Not, absent)]) >= 0


def test_the_eight_rules_of_three_items(db):
    assert {start: (rule.bound, rule.formula) for start, rule in rules(db, "ABC").items()} == {
        "ABC": ("lower", "0"),
        "AB": ("upper", "sup(AB)"),
        "AC": ("upper", "sup(AC)"),
        "BC": ("upper", "sup(BC)"),
        "A": ("lower", "sup(AB) + sup(AC) − sup(A)"),
        "B": ("lower", "sup(AB) + sup(BC) − sup(B)"),
        "C": ("lower", "sup(AC) + sup(BC) − sup(C)"),
        "": ("upper", "sup(AB) + sup(AC) + sup(BC) − sup(A) − sup(B) − sup(C) + sup(∅)"),
    }


@pytest.mark.parametrize(
    ("itemset", "interval", "upper", "lower"),
    [
        ("A", (0, 6), {"": "6"}, {"A": "0"}),
        ("AB", (4, 4), {"A": "4", "B": "6"}, {"AB": "0", "": "4 + 6 − 6"}),
        (
            "ABDE",
            (3, 3),
            {"ABD": "3", "ABE": "4", "ADE": "3", "BDE": "3", "A": "3 + 4 + 3 − 4 − 3 − 4 + 4"},
            {"AB": "3 + 4 − 4"},
        ),
    ],
)
def test_the_worked_bounds(db, itemset, interval, upper, lower):
    found, written = wb.bounds(db, list(itemset)), rules(db, itemset)
    assert (found.lower, found.upper) == interval
    assert found.derivable == (itemset != "A")
    for kind, expected in (("upper", upper), ("lower", lower)):
        for start, arithmetic in expected.items():
            assert (written[start].bound, written[start].arithmetic) == (kind, arithmetic)


def test_non_derivable_itemsets(db):
    frame = wb.non_derivable(db, min_count=3).to_frame()
    found = {"".join(row.itemset): (row.lower, row.upper) for row in frame.itertuples()}
    pairs = {"AD": (2, 4), "AE": (3, 4), "CE": (3, 4), "DE": (3, 4)}
    assert found == dict.fromkeys("ABCDE", (0, 6)) | pairs


@pytest.mark.parametrize("mine", ["closed", "non_derivable"])
def test_summaries_are_lossless(db, mine):
    rebuilt = getattr(wb, mine)(db, min_count=3).expand()
    assert counts(rebuilt) == counts(wb.frequent(db, min_count=3))
