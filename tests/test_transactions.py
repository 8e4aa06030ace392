from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb

LABELS = ["b", 10, "a", 9, "B"]
code_lists = st.lists(st.lists(st.integers(0, 4), max_size=7), max_size=8)


def build(baskets):
    indptr = np.cumsum([0, *map(len, baskets)])
    return wb.Transactions(indptr, np.array(list(chain(*baskets)), int), LABELS)


def test_labels_sort_numbers_by_value_then_text_by_code_point():
    assert build([]).labels == (9, 10, "B", "a", "b")


@given(code_lists)
def test_baskets_keep_each_item_once(baskets):
    db = build(baskets)
    expected = [[label for label in db.labels if LABELS.index(label) in b] for b in baskets]
    assert db.to_lists() == expected
    assert db.take(slice(None, None, -2)).to_lists() == expected[::-2]
    assert db.item_counts.tolist() == db.to_sparse().sum(axis=0).tolist()


@given(code_lists, st.sets(st.integers(0, 4)), st.sets(st.integers(0, 4)))
def test_count_with_absences(baskets, present, absent):
    items = [LABELS[i] for i in present] + [wb.Not(LABELS[i]) for i in absent]
    expected = sum(present <= set(b) and not absent & set(b) for b in baskets)
    assert build(baskets).count(items) == expected


def test_unknown_item_names_the_nearest():
    with pytest.raises(ValueError, match="Did you mean 10"):
        build([]).count(["10"])


def test_malformed_arrays_are_refused():
    with pytest.raises(wb.InputError):
        wb.Transactions(np.array([0, 1]), np.array([5]), LABELS)
    with pytest.raises(wb.InputError):
        wb.Transactions(np.array([0, 3]), np.array([1]), LABELS)
