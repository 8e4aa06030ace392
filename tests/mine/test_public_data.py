"""Pattern counts on which other miners agree, for the public data sets."""

import csv

import pytest

import workbench as wb


@pytest.mark.parametrize("family", ["frequent", "closed", "maximal", "non_derivable", "rules"])
def test_every_expected_count(shared, family):
    with open(shared / "data" / "expected.tsv", encoding="utf-8") as table:
        cells = [row for row in csv.DictReader(table, delimiter="\t") if row["family"] == family]
    assert cells
    for cell in cells:
        thresholds = {"min_count": int(cell["min_count"])}
        if cell["min_confidence"]:
            thresholds["min_confidence"] = float(cell["min_confidence"])
        found = getattr(wb, family)(shared / "data" / f"{cell['data']}.dat.gz", **thresholds)
        assert len(found) == int(cell["patterns"]), cell


def test_the_strongest_pair_of_groceries(shared):
    db = wb.load(shared / "data" / "groceries.csv")
    best = wb.collective(db, level=1.2).to_frame().iloc[0]
    assert best["itemset"] == ("other vegetables", "root vegetables")
    assert (best["count"], round(best["strength"], 6)) == (466, 1.342216)
    assert round(wb.strength(db, ["beef", "whole milk"]), 6) == 1.082216
    assert len(wb.frequent(db, min_support=0.01)) == 333
