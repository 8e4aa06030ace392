import csv
import datetime
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.patterns import Origin, Rows, Sets
from workbench.results import Itemsets, Rules, store, store_columns
from workbench.transactions import Catalogue

both_formats = pytest.mark.parametrize("name", ["found.csv", "found.parquet"])


def made(labels, sets, **columns):
    catalogue = Catalogue(labels, np.arange(len(labels)) + 1, 1000, ["Dropped 3 “lines”."])
    parameters = {"level": Fraction(6, 5), "include": [wb.Not(7), "7"], "min_support": 0.07}
    origin = Origin("collective", parameters, catalogue, min_count=70, complete=True)
    columns = {"count": np.arange(len(sets), dtype=np.int32)} | columns
    return Itemsets.from_rows(origin, Rows({"itemset": Sets.from_lists(sets)}, columns))


def assert_survives(result, path):
    result.save(path)
    back = wb.read_result(path)
    assert type(back) is type(result)
    assert repr(back.to_frame().to_dict("list")) == repr(result.to_frame().to_dict("list"))
    assert repr(back.catalogue.labels) == repr(result.catalogue.labels)
    assert back.catalogue.item_counts.tolist() == result.catalogue.item_counts.tolist()
    assert back.catalogue.notes == result.catalogue.notes
    assert len(back.catalogue) == len(result.catalogue)
    for field in ("family", "parameters", "min_count", "complete"):
        assert getattr(back.origin, field) == getattr(result.origin, field)
    assert back.data is None
    return back


@both_formats
def test_labels_keep_their_types(tmp_path, name):
    labels = [7, "7", "7 #2", 7.5, "x", "¬x", "", None, True, (1, "a"), b"\xff", Decimal("1.10")]
    labels += [datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3), np.inf, frozenset([1])]
    sets = [[code] for code in range(-len(labels), len(labels))] + [list(range(len(labels)))]
    assert_survives(made(labels, sets), tmp_path / name)


@both_formats
@settings(max_examples=60)
@given(st.lists(st.text('a ,"{}¬\n\r\\#2=é\0', max_size=5), min_size=1, max_size=6, unique=True))
def test_any_text_is_a_label(tmp_path, name, labels):
    codes = list(range(len(labels)))
    sets = [codes, [~code for code in codes], *([code] for code in codes)]
    assert_survives(made(labels, sets), tmp_path / name)


@both_formats
def test_numbers_keep_every_bit(tmp_path, name):
    values = np.array([np.inf, -np.inf, np.nan, -np.nan, 0.1 + 0.2, 5e-324, 1.0, -0.0])
    assert_survives(made(["a"], [[0]] * len(values), strength=values), tmp_path / name)


@both_formats
def test_rules_survive(tmp_path, name):
    sides = {"antecedent": Sets.from_lists([[0, ~1]]), "consequent": Sets.from_lists([[2]])}
    counts = {"count": 2, "antecedent_count": 3, "consequent_count": 4}
    origin = Origin("rules", {}, Catalogue("abc", np.array([4, 4, 4]), 9))
    rules = Rules.from_rows(origin, Rows(sides, {k: np.array([v]) for k, v in counts.items()}))
    assert_survives(rules, tmp_path / name)


@both_formats
@pytest.mark.parametrize("n_rows", [0, 1, 2, 7])
def test_a_large_catalogue_and_several_batches(tmp_path, monkeypatch, name, n_rows):
    monkeypatch.setattr(store_columns, "_BATCH_ROWS", 3)
    labels = [f"product {number:06}" for number in range(9000)]
    assert_survives(made(labels, [[n, n + 1] for n in range(n_rows)]), tmp_path / name)
    if name.endswith(".csv"):
        rows = list(csv.reader((tmp_path / name).read_text().splitlines()))
        assert len(rows) == 1 + max(n_rows, 1)
        assert max(len(cell) for row in rows for cell in row) < 32_767


def test_pandas_reads_both_formats(tmp_path):
    result = made(["salt, sea", "tea"], [[0, ~1], [1]])
    result.save(tmp_path / "a.parquet")
    result.save(tmp_path / "a.csv")
    frame = pd.read_parquet(tmp_path / "a.parquet")
    assert list(map(list, frame["itemset"])) == [["salt, sea", "¬tea"], ["tea"]]
    assert frame["support"].tolist() == [0, 0.001]
    assert pd.read_csv(tmp_path / "a.csv")["itemset"].tolist() == ['{"salt, sea", ¬tea}', "{tea}"]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@both_formats
def test_a_cut_off_file_is_never_read_as_another_result(tmp_path, name):
    result = made(["a", "b"], [[0], [1], [0, 1]], strength=np.array([1.25, 2.5, 3.75]))
    result.save(tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for size in [*range(0, len(whole) - 60, 41), *range(len(whole) - 60, len(whole) - 1)]:
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(wb.InputError, match="cut off|not a result"):
            wb.read_result(tmp_path / name)


@pytest.mark.parametrize("edit", [('"{b}",1', '"{b}",5'), ('"{b}"', '"{a}"'), ('"{b}"', '"{c}"')])
def test_an_edited_file_is_refused(tmp_path, edit):
    path = tmp_path / "found.csv"
    made(["a", "b"], [[0], [1]]).save(path)
    path.write_text(path.read_text().replace(*edit))
    with pytest.raises(wb.InputError, match="changed after it was saved"):
        wb.read_result(path)


@both_formats
def test_a_newer_format_is_refused(tmp_path, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT_VERSION", 99)
        made(["a"], [[0]]).save(tmp_path / name)
    with pytest.raises(wb.InputError, match="version 99.*Upgrade"):
        wb.read_result(tmp_path / name)


def test_foreign_and_missing_files_are_refused(tmp_path):
    frame = pd.DataFrame({"itemset": ["a"], "count": [1]})
    frame.to_csv(tmp_path / "a.csv")
    frame.to_parquet(tmp_path / "a.parquet")
    for name in ("a.csv", "a.parquet"):
        with pytest.raises(wb.InputError, match="not a result"):
            wb.read_result(tmp_path / name)
    with pytest.raises(wb.InputError, match="No such file"):
        wb.read_result(tmp_path / "none.csv")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path, result = tmp_path / "found.csv", made(["a"], [[0]])
    path.write_text("old")
    with pytest.raises(ValueError, match="without loss"):
        made([object()], [[0]]).save(path)
    with pytest.raises(ValueError, match=r"\.parquet or \.csv"):
        result.save(tmp_path / "found.xlsx")
    with pytest.raises(ValueError, match="folder does not exist"):
        result.save(tmp_path / "none" / "found.csv")

    def interrupted(file, *_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(store.store_csv, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        result.save(path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("found.csv", "old")]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("place", [b"labels", b"item_counts", b"n_baskets", b"min_count"])
def test_a_flipped_bit_in_the_description_is_noticed(tmp_path, suffix, place):
    path = tmp_path / f"found{suffix}"
    wb.closed([[2, 4], [2, 4], [2], [4, 6]], min_count=2).save(path)
    saved = bytearray(path.read_bytes())
    first_digit = re.compile(rb"\d").search(saved, saved.rindex(place)).start()
    saved[first_digit] ^= 1
    path.write_bytes(saved)
    with pytest.raises(wb.InputError, match="changed after it was saved"):
        wb.read_result(path)
