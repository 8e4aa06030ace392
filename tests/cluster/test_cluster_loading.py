"""Partitioned files and frames load as the same data would from one file or frame."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import workbench as wb

dask = pytest.importorskip("dask")
from dask import dataframe  # noqa: E402

from workbench.cluster import sources  # noqa: E402

CUTS = [0, 0, 2, 130, 400]


@pytest.fixture
def load(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts").mkdir()
    with client.as_current():
        yield wb.load


@pytest.fixture(scope="module")
def sales():
    """Shuffled lines with returns, repeats, gaps, and several spellings of some products."""
    random = np.random.default_rng(0)
    products = ["tea", "Tea", " tea", "jam", "JAM", "salt, sea", "007", "7", "NA", "bun", ""]
    return pd.DataFrame(
        {
            "Order": random.integers(1000, 1150, 400).astype(str),
            "Product": random.choice(products, 400),
            "Quantity": random.choice([-1, 0, 1, 1, 2], 400),
        }
    )


def cut(rows):
    return [rows[a:b] for a, b in pairwise(CUTS)]


def write(*texts, suffix="csv"):
    for number, text in enumerate(texts):
        with open(f"parts/{number}.{suffix}", "w") as file:
            file.write(text)


def baskets_of(db):
    return sorted(db.collect().to_lists())


def assert_same(found, expected):
    assert (len(found), found.labels) == (len(expected), expected.labels)
    assert found.item_counts.tolist() == expected.item_counts.tolist()
    assert baskets_of(found) == sorted(expected.to_lists())
    assert sorted(found.notes) == sorted(expected.notes)
    assert list(wb.collective(found, top=9)) == list(wb.collective(expected, top=9))


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_baskets_that_span_files_are_one(load, sales, kind):
    for number, part in enumerate(cut(sales)):
        getattr(part, f"to_{kind}")(f"parts/{number}.{kind}", index=False)
    getattr(sales, f"to_{kind}")(f"all.{kind}", index=False)
    assert_same(load("parts", exact_labels=False), load(f"all.{kind}", exact_labels=False))
    with pytest.raises(wb.InputError, match="'JAM', 'jam' may be one item or several"):
        load("parts")


@pytest.mark.parametrize(
    "options",
    [
        {"exact_labels": True, "quantity": False, "basket": "order", "item": "product"},
        {"lookup": {"tea": "drink", "jam": "food", "bun": "food"}, "exact_labels": False},
    ],
)
@pytest.mark.parametrize("whole", [False, True])
def test_options(load, sales, options, whole):
    for number, (_, part) in enumerate(sales.groupby(sales["Order"].str[-1] < "3")):
        part.to_csv(f"parts/{number}.csv", index=False)
    sales.to_csv("all.csv", index=False)
    assert_same(load("parts/*.csv", whole_baskets=whole, **options), load("all.csv", **options))


def test_a_dask_frame(load, sales):
    frame = sales.assign(Order=sales["Order"].astype(int).mask(sales.index % 50 == 1))
    parts = [part.convert_dtypes() if len(part) > 200 else part for part in cut(frame)]
    lazy = dataframe.from_delayed(list(map(dask.delayed, parts)), frame[:0], verify_meta=False)
    assert_same(load(lazy), load(frame))
    lazy = dataframe.from_pandas(sales, npartitions=3).set_index("Order")
    assert_same(load(lazy), load(sales.set_index("Order")))


def test_a_worker_is_killed_in_the_shuffle(load, sales, killing):
    with killing("baskets"):
        found = load(dataframe.from_pandas(sales, npartitions=3))
    assert_same(found, load(sales))


def test_a_basket_a_row_in_row_groups(load, client, monkeypatch):
    monkeypatch.setattr(sources, "PART_VALUES", 900)
    table = pa.table({"items": [[], None, [3, 3], *wb.quest(300, n_items=30).to_lists()]})
    parquet.write_table(table, "all.parquet", row_group_size=50)
    found = load("all.parquet", client=client)
    assert found.n_partitions > 2
    assert_same(found, load("all.parquet"))
    frame = dataframe.from_pandas(table.to_pandas(types_mapper=pd.ArrowDtype), npartitions=3)
    assert baskets_of(load(frame)) == baskets_of(found)


@pytest.mark.parametrize(("suffix", "mark"), [("dat", " "), ("csv", ",")])
def test_a_basket_a_line(load, tmp_path, suffix, mark):
    baskets = wb.quest(400, n_items=30, basket_size=4).to_lists()
    lines = [mark.join(map(str, basket)) + "\n" for basket in baskets]
    write(*map("".join, cut(lines)), suffix=suffix)
    (whole := tmp_path / f"all.{suffix}").write_text("".join(lines))
    assert_same(load(sorted(tmp_path.glob("parts/*"))), load(whole))


def test_one_hot_files(load):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 4)), columns=list("wxyz"))
    frame.insert(0, "id", range(400))
    write(*(part.to_csv(index=False) for part in cut(frame)))
    frame.to_csv("all.csv", index=False)
    assert_same(load("parts"), load("all.csv"))


def test_a_small_file_is_read_as_the_large_one_is(load):
    lines = "".join(f"{100 + n // 2},{'tea' if n % 2 else 'jam'}\n" for n in range(60))
    small = ['1,"salt, sea"\n', "2,tea\n,jam\n", "3,tea\n"]
    write(*("order,items\n" + text for text in [lines, *small]))
    assert baskets_of(load("parts")) == [["jam", "tea"]] * 30 + [["salt, sea"], ["tea"], ["tea"]]


def test_the_large_file_settles_what_parts_the_items(load):
    lines = "".join(f"{n},{'tea|jam' if n % 2 else 'jam|tea'}\n" for n in range(30))
    write("order,items\n" + lines, "order,items\n40,bun\n41,jam\n42,tea\n43,bun|tea\n")
    assert load("parts").labels == ("bun", "jam", "tea")


def test_ids_on_first_lines_only(load):
    write("order,item\n1,tea\n,jam\n2,tea\n,bun\n", "order,item\n3,bun\n,jam\n")
    assert baskets_of(load("parts")) == [["bun", "jam"], ["bun", "tea"], ["jam", "tea"]]
    write("order,item\n1,tea\n,jam\n2,tea\n,bun\n", "order,item\n,jam\n3,bun\n")
    with pytest.raises(wb.InputError, match="1.csv: .* Give every line its id"):
        load("parts")


def test_dates_spelled_differently_in_two_files(load):
    write(
        "member,date,item\n1,2015-07-21,tea\n1,2015-07-22,tea\n",
        "Member;Date;Item\n1;21/07/2015;jam\n",
    )
    assert baskets_of(load("parts", basket=["member", "date"])) == [["jam", "tea"], ["tea"]]


def test_stores_in_folder_names_may_share_receipt_numbers(load, tmp_path):
    lines = {"store": [1, 1, 2], "receipt": [7, 7, 7], "item": ["tea", "jam", "bun"]}
    pd.DataFrame(lines).to_parquet("parts", partition_cols=["store"])
    (tmp_path / "parts" / "_SUCCESS").write_text("done")
    with pytest.raises(wb.InputError, match=r"basket=\['store', 'receipt'\]"):
        load("parts")
    assert baskets_of(load("parts", basket=["store", "receipt"])) == [["bun"], ["jam", "tea"]]


def test_hive_folders_are_decoded_and_only_below_the_given_one(load, tmp_path):
    lines = {"order": [1, 1, 2, 2, 3], "item": ["whole milk", "007", "7", None, "a/b"]}
    root = tmp_path / "year=2024" / "sales"
    pd.DataFrame(lines).to_parquet(root, partition_cols=["item"])
    (root / "_temporary" / "item=tea").mkdir(parents=True)
    pd.DataFrame({"order": [9]}).to_parquet(root / "_temporary" / "item=tea" / "0.parquet")
    for source in root, root / "**" / "*.parquet":
        assert baskets_of(load(source)) == [["007", "whole milk"], ["7"], ["a/b"]]
    with pytest.raises(wb.InputError, match="No column is called 'year'"):
        load(root, basket="year", item="item")


def test_ids_and_padding_of_a_large_file_hold_for_a_small_one(load):
    rows = ["tea,jam,figs", "jam,NA,NA", "figs,tea,NA"] * 4
    write("".join(f"T{n},{row}\n" for n, row in enumerate(rows)), "T99,jam,NA,NA\n")
    db = load("parts")
    assert (len(db), db.labels, db.table_columns) == (13, ("figs", "jam", "tea"), {})
    with pytest.raises(ValueError, match="keeps only its items"):
        db.where("x == 1")


def test_a_changed_file_is_not_read_again(load, tmp_path):
    write("1 2\n", suffix="dat")
    (part,) = sources.file_parts("parts")
    write("1 2 3\n", suffix="dat")
    with pytest.raises(wb.InputError, match="0.dat: The file has changed"):
        sources.open_part(part, sources.Options())


def test_one_file_writes_its_numbers_as_decimals(load):
    write("order,item\n1,7\n2,8\n3,9\n", "order,item\n1.0,8.0\n2.0,9.0\n3.0,7.0\n")
    assert baskets_of(load("parts")) == [["7", "8"], ["7", "9"], ["8", "9"]]


def test_refusals(load):
    with pytest.raises(wb.InputError, match="No file was found at 'parts'"):
        load("parts")
    write("order,item\n1,tea\n1,jam\n2,tea\n", "order,thing,x\n3,bun,1\n")
    with pytest.raises(ValueError, match="1.csv: .*'item'"):
        load("parts")
    with pytest.raises(ValueError, match="attributes= does not apply to partitioned data"):
        load("parts", attributes=["x"])
    with pytest.raises(ValueError, match="keeps only its items"):
        load("parts", keep=["x"])
    with pytest.raises(wb.InputError, match="is a URL"):
        load(["parts", "s3://bucket/sales"])
    with pytest.raises(wb.InputError, match="needs all the rows in one place"):
        load("parts", layout="table")
    write("Sales of 2015", suffix="txt")
    with pytest.raises(wb.InputError, match="several kinds"):
        load("parts")


@pytest.mark.parametrize(
    ("prelude", "message"),
    [("sys.modules['dask'] = None", "itemset-workbench[cluster]"), ("", "client = Client()")],
)
def test_without_dask_or_a_client(tmp_path, prelude, message):
    (tmp_path / "0.dat").write_text("1 2\n")
    code = f"import sys, workbench as wb\n{prelude}\nwb.load(sys.argv[1])"
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert message in run.stderr.splitlines()[-1]


def test_rows_of_flags_with_no_header_are_in_doubt(load):
    write(*["0,1,1\n1,0,1\n0,0,1\n" * 10] * 2)
    for source in "parts/0.csv", "parts":
        with pytest.raises(wb.InputError, match="layout="):
            load(source)
