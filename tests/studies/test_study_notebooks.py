"""Away from their defaults, the notebooks run to the end and say only what they found."""

import re

import pytest
import yaml
from notebook_cells import NOTEBOOKS, run_cells

SMALL = {"n_baskets": 300, "seeds": [7]}


def run(number, **parameters):
    page = run_cells(number, **parameters)
    assert not re.search(r"\b(nan|None)\b", page.text)
    return page


@pytest.fixture
def path(tmp_path):
    (tmp_path / "shop.dat").write_text("1 2 3\n1 2\n3 4\n4\n")
    return str(tmp_path / "shop.dat")


def test_the_paper_batch_runs_the_notebooks_on_the_texts():
    batch = yaml.safe_load((NOTEBOOKS.parent / "experiments/paper.yaml").read_text("utf-8"))
    listed = {run["notebook"] for run in batch["runs"]}
    assert listed >= {path.stem for path in NOTEBOOKS.glob("0*.ipynb")} | {"12-contest"}


def test_the_tour_of_four_baskets(path):
    assert "4 baskets and 4 items" in run("00", path=path).text


def test_figure_3_with_a_short_list_is_undecided():
    page = run("01", **SMALL, top=50, corruptions=[0.25, 0.03])
    assert page.verdicts == [None] * 4
    assert "lists of the best 50," in page.text


def test_figure_2_without_noise_is_undecided():
    page = run("02", **SMALL, sizes=[20, 10], further=[], corruption=0)
    assert page.verdicts == [None] * 4
    assert "from 0.0% of the first 10 to 0.0% of the first 20." in page.text


def test_table_5_past_the_limit_is_undecided():
    page = run("03", **SMALL, levels=[1.001], limit=100, small_case="milk,bread milk,bread beer")
    assert page.verdicts == [None] * 4
    assert "left out: 2." in page.text
    assert page.names["right"] == [("bread", "milk")]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"baskets": "milk,bread milk,beer", "min_count": 1}, "sup(beer, milk) is in [1, 1]"),
        ({"baskets": "tea; tea, jam", "min_count": 9}, "No itemset is in 9 baskets"),
    ],
)
def test_the_chapter_on_a_teachers_baskets(parameters, expected):
    page = run("04", **parameters)
    assert page.verdicts == [None] * 4
    assert expected in page.text
    assert "Figure" not in page.text and "left out" not in page.text


def test_a_cut_lattice_says_so_and_keeps_the_maximal_set():
    page = run("04", baskets="ABCDEFG", min_count=1, three_items="AB", worked=[])
    assert "cut to 100 of the 127" in page.text
    assert tuple("ABCDEFG") in page.names["drawn"]


def test_the_papers_examples_with_other_numbers_are_undecided():
    page = run("05", do_both=2900, baskets="a,b b,c c", level=5, together_percent=1)
    assert page.verdicts == [None, None, True, None]
    assert "paper's" not in page.text


def test_planted_pairs_in_sparse_data_decide_nothing_about_dense_data():
    page = run("06", **SMALL, densities=[0.02], n_items=8, n_planted=2, noise=1)
    assert page.verdicts == [None] * 3


def test_the_conjecture_on_a_small_file(path):
    page = run("07", path=path, n_baskets=30, n_trials=20, sizes=[9], settle_size=9)
    assert page.verdicts[:3] == [True, False, False]
    assert "your file" in page.text and "households" not in page.text


def test_summaries_stop_at_the_limit(path):
    page = run("08", path=path, supports=[0.25, 0.5, 1], limit=6)
    assert page.verdicts == [True, False]
    assert "At support 0.25, the loaded data passes the limit" in page.text


def test_a_small_inquiry_is_undecided():
    page = run("09", **SMALL, top=100, limit=100, stated={}, unstated={"n_items": [20]})
    assert page.verdicts == [None] * 7
    assert "Of 2 readings" in page.text and "said to drop" not in page.text


def test_scaling_on_one_size_and_one_worker():
    page = run("11", sizes=[3000], workers=[1], partition_size=1000, level=3, min_support=0.02)
    assert page.verdicts == [True]
    assert "times as" not in page.text


def test_a_contest_on_a_small_file(path):
    planting = {"n_positive": 2, "n_items": 8}
    page = run("12", **SMALL, top=3, pool=50, planting=planting, corruption=0, path=path)
    assert len(page.names["runs"]) == len(page.names["methods"])
    assert "Complete Journey" not in page.text


@pytest.fixture
def sales(tmp_path):
    """200 orders by 20 customers. Every third has cups and plates."""
    lines = ["Order,Customer,Age,Product"]
    for order in range(200):
        products = [f"p{order % 7}", f"q{order % 11}", *["cups", "plates"] * (order % 3 == 0)]
        age = "old" if order % 2 else "young"
        lines += [f"{order},c{order % 20},{age},{product}" for product in products]
    (tmp_path / "sales.csv").write_text("\n".join(lines))
    return str(tmp_path / "sales.csv")


def test_a_case_study_that_finds_nothing_and_has_no_profiles_is_undecided(sales):
    page = run("10", source=sales, segment="Age", alpha=1e-300)
    assert page.verdicts == [None] * 3
    assert "has no attributes" in page.text and "an empty basket" in page.text


def test_a_case_study_of_three_patterns(sales):
    reading = {"basket": "Order", "item": "Product", "attributes": ["Age"]}
    page = run("10", source=sales, reading=reading, alpha=0.0001, top=3)
    assert (page.verdicts[0], page.verdicts[-1]) == (True, None)
    assert "{cups, plates}" in page.text and "200 trips by 20 households" in page.text


def test_noise_in_a_few_baskets_is_undecided():
    page = run("13", n_seeds=1, n_baskets=60, alpha=0.5)
    assert page.verdicts == [None] * 3
    assert "The first 60 trips" in page.text
