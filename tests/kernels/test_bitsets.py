import numpy as np
import pytest

import workbench as wb
from workbench.counting.vertical import vertical_layout


@pytest.mark.parametrize("n_baskets", [1, 64, 512, 700])
def test_tid_lists_and_bitsets_name_the_baskets_of_each_item(n_baskets):
    holds = np.random.default_rng(n_baskets).random((n_baskets, 6)) < 0.4
    holds[0] = True
    db = wb.load([np.flatnonzero(row).tolist() for row in holds], layout="baskets")
    vertical = vertical_layout(db, np.array([4, 1]))
    for item in range(6):
        tid_list = vertical.baskets[vertical.starts[item] : vertical.starts[item + 1]]
        assert tid_list.tolist() == np.flatnonzero(holds[:, item]).tolist()
    assert vertical.row_of.tolist() == [-1, 1, -1, -1, 0, -1]
    for row, item in enumerate([4, 1]):
        bits = np.unpackbits(vertical.bits[row].view(np.uint8), bitorder="little")
        assert np.flatnonzero(bits).tolist() == np.flatnonzero(holds[:, item]).tolist()
