from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from matplotlib import font_manager

import workbench as wb
from workbench import plots

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def drawn(figure):
    figure.savefig(BytesIO(), dpi=30)
    return figure.axes[0]


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_item_frequencies():
    axes = drawn(plots.item_frequencies(CHAPTER, top=3))
    assert texts(axes.get_yticklabels()) == ["B", "E", "A"]
    assert [bar.get_width() for bar in axes.patches] == [1, 5 / 6, 4 / 6]


def test_heatmap_shows_each_pairs_measure():
    axes = drawn(plots.pair_heatmap(CHAPTER, ["A", "C", "E"], measure="confidence"))
    at = texts(axes.get_yticklabels()).index
    values = axes.images[0].get_array()
    assert (values[at("A"), at("E")], values[at("E"), at("A")]) == (1, 0.8)


def test_upset_of_baskets_counts_exact_combinations():
    figure = plots.upset(CHAPTER, ["A", "C"])
    assert [bar.get_height() for bar in drawn(figure).patches] == [2, 2, 2]


def test_upset_and_network_skip_single_items():
    found = wb.closed(CHAPTER, min_count=3)
    assert [bar.get_height() for bar in drawn(plots.upset(found)).patches] == [5, 4, 4, 4, 3, 3]
    axes = drawn(plots.network(found, top=2))
    assert sorted(texts(axes.texts)) == ["B", "C", "E"]
    assert len(axes.patches) == 2


def test_rule_scatter_copes_with_infinity():
    rules = wb.rules(CHAPTER, min_count=3)
    axes = drawn(plots.rule_scatter(rules, colour="conviction"))
    finite = ~np.isnan(rules.to_frame("conviction")["conviction"])
    assert len(axes.collections[0].get_offsets()) == finite.sum()


@pytest.mark.parametrize("family", ["frequent", "collective"])
def test_profile_curve(family):
    profile = wb.profile(CHAPTER, family=family)
    line = drawn(plots.profile_curve(profile)).lines[0]
    assert max(line.get_ydata()) == profile.to_frame()["patterns"].max()


def test_empty_inputs_say_so():
    none, no_rules = wb.frequent(CHAPTER, min_count=9), wb.rules(CHAPTER, min_count=9)
    figures = [plots.network(none), plots.upset(none), plots.rule_scatter(no_rules)]
    figures += [plot([[]]) for plot in (plots.item_frequencies, plots.pair_heatmap, plots.upset)]
    figures += [plots.profile_curve(wb.profile([[]])), plots.lattice(none)]
    for figure in figures:
        assert drawn(figure).texts[0].get_text().startswith("Nothing to draw.")


def test_huge_results_and_long_labels():
    db = wb.load([[f"{number} " + "long " * 60 for number in range(13)], []])
    rules = wb.rules(db, min_count=1)
    assert "20,000 of 53,235 rules" in drawn(plots.rule_scatter(rules)).get_title("left")
    found = wb.frequent(db, min_count=1)
    for figure in (plots.network(rules), plots.upset(found), plots.pair_heatmap(db)):
        assert drawn(figure).get_position().width > 0.25
    with pytest.raises(ValueError, match="legible"):
        plots.network(found, top=5000)


def test_a_profile_of_one_decade_has_several_ticks():
    axes = drawn(plots.profile_curve(wb.profile([[0, 1]] * 600 + [[0]] * 7000)))
    low, high = sorted(axes.get_xlim())
    assert [x for x in axes.get_xticks() if low <= x <= high] == [1000, 2000, 5000]


def test_rules_of_the_same_items_stand_apart():
    rules = wb.rules([["cups", "napkins", "plates"], []], min_count=1)
    axes = drawn(plots.network(rules))
    hubs = [line.get_xydata()[0] for line in axes.lines if line.get_marker() == "D"]
    inches = axes.transData.transform(hubs) / axes.figure.dpi
    distances = [np.linalg.norm(a - b) for a, b in combinations(inches, 2)]
    assert len(distances) == 3 and min(distances) > 0.3


def test_chinese_labels_find_an_installed_font():
    """Matplotlib warns of each letter that it lacks, and here a warning fails the test."""
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        pytest.skip("No CJK font is installed")
    db = wb.load([["牛奶", "パン", "우유 tea"], ["牛奶"]])
    found = wb.closed(db, min_count=1)
    for figure in (plots.pair_heatmap(db), plots.network(found), plots.lattice(found)):
        drawn(figure)
    figure.savefig(pdf := BytesIO(), format="pdf")
    assert b"CJK" in pdf.getvalue()


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (plots.network, "takes the result of a miner.*the result that the frame came from"),
        (plots.lattice, "takes the result of a miner"),
        (plots.rule_scatter, r"such as wb.rules\("),
        (plots.upset, "pass the result that the frame came from"),
        (plots.item_frequencies, "takes baskets"),
        (plots.pair_heatmap, "takes baskets"),
        (plots.profile_curve, r"takes what wb.profile\(db\) gives, not this DataFrame"),
    ],
)
def test_a_frame_of_patterns_gets_advice(plot, message):
    with pytest.raises(ValueError, match=message):
        plot(wb.closed(CHAPTER, min_count=3).to_frame())


def test_other_wrong_arguments_get_advice():
    with pytest.raises(ValueError, match="the result of a miner.*not baskets"):
        plots.network(wb.load(CHAPTER))
    with pytest.raises(ValueError, match="Itemsets have no confidence. Pass rules"):
        plots.rule_scatter(wb.closed(CHAPTER, min_count=3))


def test_your_own_itemsets_can_be_drawn():
    own = wb.itemsets([("A", "E"), ("A", "C", "D"), ["B"]], CHAPTER)
    assert [bar.get_height() for bar in drawn(plots.upset(own)).patches] == [4, 1]
    assert sorted(texts(drawn(plots.network(own)).texts)) == ["A", "C", "D", "E"]
    assert "ACD\n1" in texts(drawn(plots.lattice(own)).texts)


def test_the_short_lists_and_comparisons_can_be_drawn():
    db = wb.load([["a", "b", "c"]] * 30 + [["d", "e"]] * 30 + [["a"], ["d"]])
    compared = wb.compare(db, [["a", "d"], ["b", "e"]] * 30)
    for found in (wb.self_sufficient(db), wb.compressing(db), compared):
        for plot in (plots.network, plots.upset, plots.lattice):
            assert drawn(plot(found)).get_title("left")
    rules = wb.dependencies(db, negations=True)
    assert "¬d" in texts(drawn(plots.network(rules)).texts)
    assert len(drawn(plots.rule_scatter(rules, y="log_p")).collections[0].get_offsets()) == len(
        rules
    )
