import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.kernels import parsing
from workbench.read.table import Column, Entries, Lists

EDGE_INTS = [-1, 0, 2**16, 2**61, 2**61 + 2**63, -(2**61), 2**63 - 1, -(2**63), 2**64, 2**70]
ITEMS = st.integers(-3, 9) | st.sampled_from(EDGE_INTS) | st.text("07é", max_size=2)


def as_sets(db):
    return [set(basket) for basket in db.to_lists()]


@given(st.lists(st.lists(ITEMS) | st.lists(ITEMS).map(tuple) | st.sets(ITEMS | st.just(7.9))))
def test_collections_keep_their_items(baskets):
    assert as_sets(wb.load(baskets)) == [set(basket) for basket in baskets]


def test_numbers_and_their_texts_stay_apart():
    assert wb.load([["007", 7, "7", 7.9]]).labels == (7, 7.9, "007", "7")


def test_python_text_is_taken_as_it_is():
    assert wb.load([["Tea", "tea", "tea "]]).labels == ("Tea", "tea", "tea ")


def test_the_list_kernel_neither_leaks_nor_steals_references():
    item, number = "".join(["te", "a"]), 10**9
    baskets = [[item, number]] * 50
    before = sys.getrefcount(item), sys.getrefcount(number), sys.getrefcount(baskets[0])
    for _ in range(20):
        wb.load(baskets)
    assert (sys.getrefcount(item), sys.getrefcount(number), sys.getrefcount(baskets[0])) == before


def test_generators_arrays_and_dicts():
    assert wb.load(range(n) for n in range(3)).to_lists() == [[], [0], [0, 1]]
    assert repr(wb.load([np.array([2, 1]), [np.int64(3)]]).labels) == "(1, 2, 3)"
    db = wb.load({"b7": ["tea"], "a2": {"jam"}})
    assert (db.ids, db.to_lists()) == (["b7", "a2"], [["tea"], ["jam"]])


def test_loaded_data_is_returned_as_it_is():
    db = wb.load([["tea"]])
    assert wb.load(db) is db


@pytest.mark.parametrize("item", [None, float("nan"), pd.NA, pd.NaT, ["tea"], wb.Not("tea")])
def test_what_cannot_be_an_item_is_refused(item):
    with pytest.raises(wb.InputError, match="Basket 1 holds"):
        wb.load([["tea"], ["jam", item]])


@pytest.mark.parametrize("source", [["tea", "jam"], [1, 2], [["tea"], None], np.arange(3)])
def test_a_flat_list_is_refused(source):
    with pytest.raises(wb.InputError, match="not a collection of items"):
        wb.load(source)


NUMBERS = st.text("0127", min_size=1, max_size=3) | st.sampled_from(["9999999", "12345678"])


@given(
    st.lists(st.lists(NUMBERS, max_size=5), max_size=8),
    st.sampled_from(["\n", " \n", "\r\n", "\r"]),
    st.sampled_from([" ", "  "]),
    st.integers(1, 30),
)
def test_the_tokenizer_agrees_with_split(rows, line_end, gap, piece_bytes):
    rows = [["5"], *rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parsing, "PIECE_BYTES", piece_bytes)
        found = parsing.parse_numbers(line_end.join(map(gap.join, rows)).encode())
    if any("12345678" in row for row in rows):
        assert found is None
    else:
        indptr, codes, texts = found
        assert Lists(indptr, Column(None, codes, texts)).texts(0, 9) == [row for row in rows if row]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2))))
def test_entries_are_gathered_into_their_rows(pairs):
    rows, codes = np.array(pairs, np.int32).reshape(-1, 2).T
    found = Lists.gather(5, [Entries(rows, Column(None, codes, range(3)))])
    assert [part.tolist() for part in np.split(found.items.codes, found.indptr[1:-1])] == [
        [code for own, code in pairs if own == row] for row in range(5)
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"007 7\n\n12 \n",
        b"007\t7\r\n12",
        b"\xef\xbb\xbf007 7\n12\n",
        "007 7\r\n12\r\n".encode("utf-16"),
        b"# made today\n007 7\n% more\n12\n",
        gzip.compress(b"007 7\n12\n"),
    ],
)
def test_fimi_as_it_is_saved(read, content):
    assert read(content, "data.dat").to_lists() == [["007", "7"], ["12"]]


def test_fimi_with_words_or_long_numbers(read):
    assert read("tea jam\ntea\n", "x.dat").to_lists() == [["jam", "tea"], ["tea"]]
    assert read("4006381333931 5\n5\n", "x.txt").labels == ("4006381333931", "5")


def test_spmf_names_utilities_and_sequences(read):
    named = "@CONVERTED_FROM_TEXT\n@ITEM=1=salt, sea\n@ITEM=2=a=b\n1 2\n2 3\n"
    assert read(named, "x.txt").to_lists() == [["a=b", "salt, sea"], ["3", "a=b"]]
    assert read("1 2:9:4 5\n2:3:3\n", "x.txt").to_lists() == [["1", "2"], ["2"]]
    with pytest.raises(wb.InputError, match="sequences"):
        read("1 -1 2 3 -1 -2\n", "x.txt")


def test_a_second_process_uses_the_cache_and_no_pandas(save):
    paths = [str(save("1 2\n3\n", "x.dat")), str(save("tea,jam\ntea\n"))]
    sources = [[[1, "a"], [1]], *paths]
    assert [len(wb.load(source)) for source in sources] == [2, 2, 2]
    script = (
        f"import sys, workbench as wb; print([len(wb.load(s)) for s in {sources!r}], "
        "'pandas' in sys.modules, 'pyarrow' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[2, 2, 2] False False\n", "")
