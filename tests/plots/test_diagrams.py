"""The shared style, the lattice, the chapter's diagrams and the curves."""

import io
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest

import workbench as wb
from workbench.plots import curves, diagrams
from workbench.plots.lattice import lattice
from workbench.plots.style import as_text, label_axes, new_figure
from workbench.studies import chapter
from workbench.studies.examples import from_letters

AWKWARD = ["$5 off$", "_x", r"a\$b$", "$^$", "<b>"]


@pytest.fixture(scope="module")
def db():
    return from_letters(chapter.BASKETS)


def drawn(figure):
    """Each line of text, as a renderer receives it."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(image := io.BytesIO(), format="svg")
    texts = ElementTree.fromstring(image.getvalue()).findall(".//{*}text")
    return [(text.text or "").lstrip("\u200b") for text in texts]


def nodes(figure):
    """Each node's name, with its note and its box."""
    boxed = [text for text in figure.axes[0].texts if text.get_bbox_patch()]
    parts = [(*text.get_text().rsplit("\n", 1), text.get_bbox_patch()) for text in boxed]
    return {name: (note, box) for name, note, box in parts}


def marked(figure):
    """The names of the outlined nodes, and of the starred ones."""
    found = nodes(figure).items()
    outlined = {name for name, (_, box) in found if box.get_linewidth() > 1}
    return outlined, {name for name, (note, _) in found if "★" in note}


@pytest.mark.parametrize("label", AWKWARD)
def test_labels_stay_text(label):
    figure, axes = new_figure()
    axes.plot([0, 1], label=as_text(label))
    axes.set_xticks([0], [as_text(label)])
    label_axes(axes, as_text(label))
    axes.legend()
    assert drawn(figure).count(label) == 3


def test_long_and_broken_labels():
    assert as_text("two\nlines of it", 10) == "two li… it"


def test_drawing_leaves_global_settings_alone(db):
    before = matplotlib.rcParams.copy()
    assert lattice(wb.frequent(db, min_count=3))._repr_png_().startswith(b"\x89PNG")
    assert matplotlib.rcParams.copy() == before


def test_figure_6_1(db):
    figure = lattice(wb.frequent(db, min_count=3))
    assert marked(figure) == ({"B", "BC", "BD", "BE", "ABE", "BCE", "ABDE"}, {"BCE", "ABDE"})
    classes = {}
    for name, (_, box) in nodes(figure).items():
        classes.setdefault(box.get_facecolor(), set()).add(name)
    expected = ["∅ B", "A AB AE ABE", "C BC", "D BD", "E BE", "CE BCE", "AD DE ABD ADE BDE ABDE"]
    assert sorted(map(sorted, classes.values())) == sorted(sorted(c.split()) for c in expected)


def test_marks_are_right_on_part_of_a_result(db):
    assert marked(lattice(wb.frequent(db, min_count=3, max_length=2))) == (
        {"B", "BC", "BD", "BE"},
        set(),
    )


def test_a_users_labels_in_the_lattice_and_the_partition():
    db = wb.load([AWKWARD, ["other"]])
    assert set(AWKWARD) <= set(drawn(lattice(wb.closed(db, min_count=1))))
    assert set(AWKWARD[:3]) <= set(drawn(diagrams.partition(db, AWKWARD[:3])))


def test_a_wide_lattice_turns_sideways():
    figure = lattice(wb.frequent([[f"product {n}"] for n in range(30)], min_count=1))
    figure.savefig(io.BytesIO())
    boxes = [box.get_window_extent() for _, box in nodes(figure).values()]
    assert figure.get_figwidth() < 10
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_long_itemset_is_abridged():
    assert "and 2,989 more" in drawn(lattice(wb.closed([list(range(3000)), []], min_count=1)))


def test_what_the_lattice_refuses(db):
    refused = {
        "legible up to 100": wb.frequent([list(range(8))], min_count=1),
        "itemset miner": wb.rules(db, min_count=3),
        "absences": wb.collective(db, level=1.1, negations=True),
    }
    for message, result in refused.items():
        with pytest.raises(ValueError, match=message):
            lattice(result)


def test_figure_6_2(db):
    texts = {text.get_text() for text in diagrams.partition(db, list("ABC")).axes[0].texts}
    assert {"ABC\n2", "AB¬C\n2", "BC¬A\n2", "A¬B¬C\n0", "¬A¬B¬C\n0"} <= texts


def test_figure_6_3(db):
    notes = {name: note for name, (note, _) in nodes(diagrams.signs(db, [], list("ABC"))).items()}
    assert list(notes) == ["∅", "A", "B", "C", "AB", "AC", "BC", "ABC"]
    assert " ".join(notes.values()) == "+ 6 − 4 − 6 − 4 + 4 + 2 + 4 − 2"


def test_figure_6_4(db):
    figure = diagrams.derivation_rules(wb.bounds(db, list("ABC")))
    upper = {name for name, (note, _) in nodes(figure).items() if note.startswith("≤")}
    assert upper == {"∅", "AB", "AC", "BC"}
    assert marked(figure)[0] == {"∅", "A", "B", "C", "AC"}


def test_curves_show_means():
    runs = pd.DataFrame({"x": [1, 1, 2, 2], "y": [1, 3, 5, 9], "run": "_a $b$"})
    figure = curves.curves(runs, "x", "y", "run", y_scale="log")
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[1, 2], [2, 7]]
    assert "_a $b$" in drawn(figure)
