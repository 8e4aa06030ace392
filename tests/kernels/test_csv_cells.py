import csv
import io
from random import Random

import numpy as np
import pytest

from workbench.kernels import csv_cells

PARTS = ["a", "tea", "é", "茶", " ", ",", ";", '"', "\n", "\r\n", "1234567", "a rather long label"]


def rows_of(text, separator, skipped=()):
    indptr, codes, texts = csv_cells.parse_csv(text.encode(), separator, np.array(skipped, bool))
    assert len(set(texts)) == len(texts)
    return [[[*texts, ""][code] for code in row] for row in np.split(codes, indptr[1:-1])]


@pytest.mark.parametrize("seed", range(40))
def test_the_parser_agrees_with_the_csv_module(monkeypatch, seed):
    random = Random(seed)
    monkeypatch.setattr(csv_cells, "PIECE_BYTES", random.choice([400, 1 << 20]))
    rows = [
        [
            "".join(random.choices(PARTS, k=random.randint(0, 3)))
            for _ in range(random.randint(2, 5))
        ]
        for _ in range(200)
    ]
    separator, text = random.choice(",;\t"), io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    lines = io.StringIO(text.getvalue(), newline="")
    expected = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    assert rows_of(text.getvalue(), separator) == expected


def test_skipped_columns_are_left_out():
    assert rows_of('a,"a long, long cell",c,d\ne,f', ",", [False, True]) == [["a", "c", "d"], ["e"]]
