import csv
import io
import subprocess
import sys

import pytest

import workbench as wb
from workbench.cli import main
from workbench.cli.messages import with_flags
from workbench.labels import set_text


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.csv"
    baskets = ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]
    lines = [f"{number},{item}" for number, basket in enumerate(baskets) for item in basket]
    path.write_text("\n".join(["order,product", *lines]))
    return path


@pytest.fixture
def mine(capsys):
    def run(path, arguments):
        status = main(["mine", str(path), *arguments.split()])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("arguments", "family", "options"),
    [
        ("--min-support 50%", "frequent", {"min_count": 3}),
        ("--family closed --min-count 3 --include E", "closed", {"min_count": 3, "include": ["E"]}),
        ("--family maximal --min-count 3", "maximal", {"min_count": 3}),
        ("--family generators --top 4", "generators", {"top": 4}),
        ("--family non-derivable --min-count 3", "non_derivable", {"min_count": 3}),
        ("--family non_derivable --top 5 --depth 1", "non_derivable", {"top": 5, "depth": 1}),
        (
            "--family collective --level 1.1 --no-verify",
            "collective",
            {"level": 1.1, "verify": False},
        ),
        (
            "--family rules --min-count 2 --negations --consequent ¬C --by lift",
            "rules",
            {"min_count": 2, "negations": True, "consequent": [wb.Not("C")], "by": "lift"},
        ),
    ],
)
def test_a_pipe_gets_the_miners_rows(mine, shop, arguments, family, options):
    status, out, err = mine(shop, arguments)
    expected = getattr(wb, family)(shop, **options).to_frame()
    header, *rows = csv.reader(io.StringIO(out))
    assert (status, header) == (0, list(expected))
    assert [row[0] for row in rows] == list(map(set_text, expected.iloc[:, 0])) != []
    assert "in 6 baskets" in err


def test_a_terminal_gets_a_table(mine, shop, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, out, err = mine(shop, "--family closed --min-count 3 --show 2 --measures lift")
    assert out.splitlines() == [
        "count   support      lift  itemset",
        "    6  1.000000  1.000000  {B}",
        "    5  0.833333  1.000000  {B, E}",
    ]
    assert "The best 2 of 7 itemsets" in err


def test_an_empty_answer_has_a_header_and_a_reason(mine, shop):
    status, out, err = mine(shop, "--min-count 7")
    assert (status, out) == (0, "itemset,count,support\n")
    assert "0 itemsets in 6 baskets. " in err


def test_out_saves_a_result(mine, shop):
    target = shop.with_name("found.parquet")
    assert mine(shop, f"--family closed --min-count 3 --out {target}")[:2] == (0, "")
    assert len(wb.read_result(target).expand()) == 19


def test_out_never_replaces_the_input(mine, shop):
    before, link = shop.read_bytes(), shop.with_name("link.csv")
    link.symlink_to(shop)
    for target in (shop, link):
        status, _, err = mine(shop, f"--min-count 3 --out {target}")
        assert status == 1 and "overwrite the input" in err
    assert shop.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "needs --min-support, --min-count or"),
        ("--min-count 1 --level 2", "--level does not apply to --family frequent"),
        ("--min-count 1 --limit 3", "--min-count "),
        ("--min-count 1 --include Z", "No item is called 'Z'"),
        ("--min-count 1 --out found.xls", ".parquet or .csv"),
    ],
)
def test_a_mistake_gets_one_line(mine, shop, arguments, message):
    status, out, err = mine(shop, arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_csv_output_needs_no_pandas(shop):
    arguments = ["mine", str(shop), "--family", "collective", "--level", "1.1"]
    script = (
        f"import sys; from workbench.cli import main; main({arguments!r}); "
        f"main({[*arguments, '--out', str(shop.with_name('found.csv'))]!r}); "
        "assert not {'pandas', 'matplotlib', 'scipy.stats'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("itemset,count,support,strength,level\n")


def test_the_strongest_pair_of_groceries(mine, shared):
    _, out, _ = mine(shared / "data/groceries.csv", "--family collective --level 1.2")
    best = next(csv.DictReader(io.StringIO(out)))
    assert (best["itemset"], best["count"]) == ("{other vegetables, root vegetables}", "466")
    assert round(float(best["strength"]), 6) == 1.342216


def test_out_replaces_a_saved_result_and_another_file_only_by_force(mine, shop):
    target = shop.with_name("accounts.csv")
    target.write_text("month,total\nMay,7\n")
    status, _, err = mine(shop, f"--min-count 3 --out {target}")
    assert (status, target.read_text()) == (1, "month,total\nMay,7\n")
    assert "--force" in err
    assert mine(shop, f"--min-count 3 --out {target} --force")[0] == 0
    assert mine(shop, f"--min-count 6 --out {target}")[0] == 0
    assert list(wb.read_result(target)) == [("B",)]


def test_split_counts_the_patterns_in_the_other_baskets(mine, shop):
    _, out, _ = mine(shop, "--min-support 1/3 --split 50% --seed 1")
    first, rest = wb.load(shop).split(0.5, seed=1)
    expected = wb.frequent(first, 1 / 3).evaluate(rest).columns["count"].tolist()
    assert [int(row["count_new"]) for row in csv.DictReader(io.StringIO(out))] == expected


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("Give min_count or top=5.", "Give --min-count or --top 5."),
        ("Use header=False, item='Product name'.", "Use --no-header --item 'Product name'."),
        ("No item is called 'top=3', in {top=4}.", "No item is called 'top=3', in {top=4}."),
        ("The file's top item= is wrong.", "The file's top --item is wrong."),
    ],
)
def test_messages_name_flags_and_leave_labels_alone(python, shell):
    assert with_flags(python, {"min_count", "top", "header", "item"}) == shell
