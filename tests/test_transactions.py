import pickle
from copy import deepcopy
from itertools import chain

import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(
    "copied", [lambda db: db, deepcopy, lambda db: pickle.loads(pickle.dumps(db))]
)
@pytest.mark.parametrize("name", ["item_counts", "indptr", "indices", "values"])
def test_arrays_cannot_be_edited(name, copied):
    with pytest.raises(ValueError, match="read-only"):
        getattr(copied(shop()), name).sort()


def test_the_callers_arrays_are_neither_changed_nor_shared():
    indptr, indices = np.array([0, 3, 4]), np.array([1, 1, 0, 0], np.int32)
    db = wb.Transactions(indptr, indices, ["b", "a"])
    assert (indptr.tolist(), indices.tolist()) == ([0, 3, 4], [1, 1, 0, 0])
    indices[:] = 1000
    assert db.to_lists() == [["a", "b"], ["b"]]


def test_a_code_that_would_wrap_round_is_refused():
    with pytest.raises(wb.InputError, match="not a position"):
        wb.Transactions(np.array([0, 1]), np.array([2**32]), LABELS)


@given(code_lists)
def test_values_add_up_within_a_basket_and_follow_it(baskets):
    codes = np.array(list(chain(*baskets)), int)
    indptr = np.cumsum([0, *map(len, baskets)])
    db = wb.Transactions(indptr, codes, LABELS, values=codes + 1).take(slice(None, None, -1))
    for row, basket in enumerate(reversed(baskets)):
        entries = slice(db.indptr[row], db.indptr[row + 1])
        found = dict(zip(db.decode(db.indices[entries]), db.values[entries], strict=True))
        assert found == {LABELS[code]: (code + 1) * basket.count(code) for code in basket}


def shop():
    details = pd.DataFrame(
        {
            "Country": ["France", "Spain", None, "France", "Spain", "Spain"],
            "Customer id": ["a", "b", None, "a", "c", None],
        }
    )
    codes = np.arange(6) % 2
    return wb.Transactions(np.arange(7), codes, ["tea", "jam"], details=details, values=codes)


def test_where_selects_by_the_details():
    country = "Spain"
    assert list(shop().where("Country == 'France'").ids) == [0, 3]
    spain = shop().where("Country == @country and `Customer id` != 'b'")
    assert list(spain.ids) == [4, 5]
    assert spain.details["Country"].tolist() == [country, country]


@pytest.mark.parametrize(
    ("query", "message"),
    [("Town == 1", "are 'Country'"), ("Country", "not a condition"), ("Country = 1", "condition")],
)
def test_a_wrong_query_says_why(query, message):
    with pytest.raises(ValueError, match=message):
        shop().where(query)


@pytest.mark.parametrize("seed", range(8))
def test_a_split_holds_each_basket_once_and_each_customer_on_one_side(seed):
    first, second = shop().split(1 / 3, seed=seed)
    assert (len(first), sorted([*first.ids, *second.ids])) == (2, list(range(6)))
    first, second = shop().split(seed=seed, by="Customer id")
    assert sorted([*first.ids, *second.ids]) == list(range(6))
    assert (0 in first.ids) == (3 in first.ids)


def test_saved_baskets_are_plain_fimi(tmp_path):
    named, numbered = wb.load([["tea", "jam"], ["tea"]]), wb.load([[30, 7], [7]])
    named.save(tmp_path / "named.dat")
    numbered.save(tmp_path / "numbered.dat")
    assert (tmp_path / "named.dat").read_bytes() == b"1 2\n2\n"
    assert (tmp_path / "numbered.dat").read_bytes() == b"7 30\n7\n"
    again = wb.load(tmp_path / "named.dat", lookup=named.item_numbers)
    assert again.to_lists() == named.to_lists()
