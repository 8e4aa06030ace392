import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench import Not
from workbench.patterns import Sets


def signed_sets(items):
    one = st.dictionaries(items, st.booleans(), max_size=6)
    return st.lists(one.map(lambda d: [~i if d[i] else i for i in sorted(d)]), max_size=40)


@given(signed_sets(st.integers(0, 4)) | signed_sets(st.sampled_from([0, 1, 5, 2**19, 2**30])))
def test_order_is_by_key_then_labels_then_signs(lists):
    def key(codes):
        return len(codes) % 2, [max(c, ~c) for c in codes], [c < 0 for c in codes]

    sets = Sets.from_lists(lists)
    assert [lists[row] for row in sets.order(sets.lengths % 2)] == sorted(lists, key=key)


@given(signed_sets(st.integers(0, 4)), st.integers(1, 3))
def test_tuples_spell_out_the_picked_rows(lists, repeats):
    rows = np.repeat(np.arange(len(lists))[::-1], repeats)
    expected = [tuple("abcde"[c] if c >= 0 else Not("abcde"[~c]) for c in lists[r]) for r in rows]
    assert Sets.from_lists(lists).take(rows).to_tuples(list("abcde")).tolist() == expected


def test_tuples_own_their_labels():
    labels = [object()]
    before = sys.getrefcount(labels[0])
    tuples = Sets.from_lists([[0]] * 100).to_tuples(labels)
    during = sys.getrefcount(labels[0])
    del tuples
    after = sys.getrefcount(labels[0])
    assert (during, after) == (before + 100, before)
