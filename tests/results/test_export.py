from pathlib import Path

import pytest
from mlxtend.frequent_patterns import association_rules

import workbench as wb

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]
STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("miner", [wb.closed, wb.non_derivable])
def test_a_reloaded_summary_expands_unless_it_was_filtered(tmp_path, miner, suffix):
    path, found = tmp_path / f"found.{suffix}", miner(CHAPTER, min_count=3)
    found.save(path)
    assert (
        wb.read_result(path)
        .expand()
        .to_frame()
        .equals(wb.frequent(CHAPTER, min_count=3).to_frame())
    )
    found.head(3).save(path)
    with pytest.raises(ValueError):
        wb.read_result(path).expand()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    "mine",
    [
        lambda: wb.generators(CHAPTER, min_count=2),
        lambda: wb.collective(CHAPTER, level=1.1, negations=True),
        lambda: wb.collective(CHAPTER, level=1.1, verify=False),
        lambda: wb.rules(CHAPTER, min_count=2, negations=True, measures=["conviction"]),
        lambda: wb.rules(CHAPTER, min_count=7),
    ],
)
def test_every_shape_of_result_reloads(tmp_path, mine, suffix):
    found = mine()
    found.save(tmp_path / f"found.{suffix}")
    back = wb.read_result(tmp_path / f"found.{suffix}")
    assert back.to_frame().equals(found.to_frame())
    assert back.parameters == found.parameters


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_format_version_1_still_opens(suffix):
    found = wb.read_result(STORED / f"result-v1.{suffix}")
    assert list(found) == [(7,), (7, "7"), (7, "salt, sea"), (7, "7", "salt, sea")]
    assert found.columns["count"].tolist() == [3, 2, 2, 1]
    assert found.count(["7", "salt, sea"]) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_mlxtend_makes_our_rules_from_our_itemsets():
    def by_rule(frame):
        return frame.set_index(["antecedents", "consequents"]).to_dict("index")

    baskets = [*CHAPTER, ["C"]]
    theirs = association_rules(wb.frequent(baskets, min_count=3).to_mlxtend(), min_threshold=0.7)
    ours = wb.rules(baskets, min_count=3, min_confidence=0.7, max_consequent=3).to_mlxtend()
    assert list(ours) == list(theirs)
    assert by_rule(ours) == {rule: pytest.approx(row) for rule, row in by_rule(theirs).items()}


def test_spmf_keeps_numbers_as_they_are(tmp_path):
    baskets = [[1, 30], [1, 30], [1], [2]]
    found = wb.frequent(baskets, min_count=2)
    assert found.to_spmf() == "1 #SUP: 3\n30 #SUP: 2\n1 30 #SUP: 2\n"
    found.to_spmf(tmp_path / "found.txt")
    assert (tmp_path / "found.txt").read_text() == found.to_spmf()
    rules = wb.rules(baskets, min_count=2, min_confidence=1)
    assert rules.to_spmf() == f"30 ==> 1 #SUP: 2 #CONF: 1 #LIFT: {4 / 3}\n"
    assert wb.frequent(baskets, min_count=9).to_spmf() == ""


def test_spmf_numbers_other_labels():
    found = wb.closed([["007", "salt, sea"]], min_count=1)
    assert found.to_spmf() == "@CONVERTED_FROM_TEXT\n@ITEM=1=007\n@ITEM=2=salt, sea\n1 2 #SUP: 1\n"


def test_exports_need_counts():
    with pytest.raises(ValueError, match="needs counts"):
        wb.collective(CHAPTER, level=1.1, verify=False).to_spmf()
