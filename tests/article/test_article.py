"""Users' text stays text, and tables read back as they were saved."""

import csv
import math
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workbench import Not, article, plots
from workbench.article import table_csv, table_formats, table_latex
from workbench.article.prose import fill
from workbench.article.run_records import FOLDER_VARIABLE
from workbench.article.table_csv import guarded
from workbench.batch.page_markdown import markdown_html

AWKWARD = st.text("ab1.-_ *$\\<>&#`[]()|\n'\",{}¬=+@:/~!", min_size=1, max_size=8)
LABELS = AWKWARD | AWKWARD.map(Not) | st.just("")


@given(AWKWARD, st.sampled_from(["{x}", "See **it {x} so** and", "A `f({x})` b", "```\n{x}\n```"]))
@example("www.example.com http://example.com", "{x}")
@example("$5 off$", "{x}")
@example("1. first", "{x}")
@example("-1", "{x}")
def test_a_value_in_prose_adds_no_markup(value, template):
    def rendered(text):
        page = markdown_html(fill(template, {"x": text}), ".", {})
        for tag in ('<span class="mathjax_ignore tex2jax_ignore">', "</span>"):
            page = page.replace(tag, "")
        return page

    assert rendered(value).count("<") == rendered("WORD").count("<")
    assert unescape(rendered(value)).split() == rendered("WORD").replace("WORD", value).split()


def test_numbers_can_stand_in_formulas():
    values = {"x": np.float64(-1 / 3), "n": 12345, "pair": ("a", "b, c")}
    assert fill(r"$\frac{{{x}}}{{{n:,}}}$", values) == r"$\frac{-0.333333}{12,345}$"
    assert unescape(fill("{pair}", values)) == '{a, "b, c"}'
    with pytest.raises(ValueError, match="No value was given for {y}"):
        fill("{y}", values)


@given(
    st.lists(
        st.tuples(
            AWKWARD | st.sampled_from(["007", "NA", "'=1", "=1+1", None]),
            st.lists(LABELS, max_size=3).map(tuple),
            st.lists(st.integers() | st.integers().map(Not), max_size=3).map(tuple),
            st.integers() | st.none(),
            st.floats(allow_nan=False),
            st.booleans(),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_saved_table_reads_back_and_holds_no_formula(tmp_path, rows):
    cells = zip(*rows, strict=True)
    columns = [table_formats.Column(f"={n}", list(column)) for n, column in enumerate(cells)]
    kinds = table_csv.write_csv(columns, tmp_path / "t.csv")
    assert table_csv.read_csv(tmp_path / "t.csv", kinds) == columns
    with open(tmp_path / "t.csv", encoding="utf-8-sig", newline="") as file:
        assert not any(x.startswith(tuple("=+-@")) for row in csv.reader(file) for x in row[:3])


@given(st.lists(LABELS | st.integers() | st.floats(allow_nan=False), max_size=4))
@example(["7", 7, 7.0, Not(7), Not("7"), "007", "inf", 1e-7, "1e-07"])
def test_labels_of_mixed_types_read_back_as_they_were(tmp_path, labels):
    cells = [(1, "1"), tuple(labels), None]
    kinds = table_csv.write_csv([table_formats.Column("itemset", cells)], tmp_path / "t.csv")
    assert repr(table_csv.read_csv(tmp_path / "t.csv", kinds)[0].cells) == repr(cells)


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        ([2023, 2024], ["2023", "2024"]),
        ([5, 120_000, None], ["5", "120,000", ""]),
        ([0.0, 0.05, 0.1], ["0.00", "0.05", "0.10"]),
        ([1.000312, 1.000357], ["1.000312", "1.000357"]),
        ([1234.5678, 98765.4321], ["1,235", "98,765"]),
        ([1e-300, -math.inf, 0.0], ["1.00e-300", "-∞", "0"]),
        ([np.True_, False], ["yes", "no"]),
        ([frozenset("ba"), ("x, y",)], ["{a, b}", '{"x, y"}']),
    ],
)
def test_cells_read_well(cells, texts):
    assert table_formats.shown(cells) == texts


def test_a_meaningful_index_and_nested_headings_are_kept():
    frame = pd.DataFrame({"k": ["a", "a", None], "v": pd.array([1, None, 3], dtype="Int64")})
    assert table_formats.columns_of(frame[1:]) == [("k", ["a", None]), ("v", [None, 3])]
    summary = frame.groupby("k").agg({"v": ["min", "size"]})
    assert table_formats.columns_of(summary) == [("k", ["a"]), ("v min", [1]), ("v size", [2])]


def test_a_long_table_shows_a_stated_part_and_saves_all(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, **_: shown.append(data))
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    article.table(pd.Series(range(1500), name="n") / 10, "long", rows=3, formats={"n": ".0%"})
    assert "The first 3 of 1,500 rows." in shown[0]["text/html"]
    assert shown[0]["text/html"].count("%</td>") == 3
    assert len(pd.read_csv(tmp_path / "long.csv")) == 1500
    with pytest.raises(ValueError, match="already saved"):
        article.table({"n": [1]}, "LONG")
    with pytest.raises(ValueError, match="cannot name a file"):
        article.table({"n": [1]}, "../up")


@given(AWKWARD)
def test_a_link_and_nested_markdown_keep_their_value_as_text(value):
    link = article.link(value, "my rules", row=2)
    inner = article.markdown("*see* {link}", link=link)
    page = markdown_html(fill("So {inner}.", {"inner": inner}), ".", {})
    start, end = '<p>So <em>see</em> <a href="#table-my%2Brules%3A3">', "</a>.</p>\n"
    assert page.startswith(start) and page.endswith(end)
    text = re.sub("</?span[^>]*>", "", page[len(start) : -len(end)])
    assert "<" not in text
    assert unescape(text).split() == value.split()


def test_latex_keeps_text_as_text():
    frame = pd.DataFrame(
        {"set": [("5% & $1", Not("a_b")), "[x]\\input{y}--\n~"], "p": [-1, np.inf]}
    )
    columns = table_formats.for_reading(table_formats.columns_of(frame), headings={"p": "χ"})
    assert table_latex.to_latex(columns, "One\ntwo").splitlines() == [
        "% One two",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"set & $\chi$ \\",
        r"\midrule",
        r"\{5\% \& \$1, $\neg$a\_b\} & $-$1 \\",
        r"{[}x{]}\textbackslash{}input\{y\}-{}- \textasciitilde{} & $\infty$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_figure_is_saved_with_the_same_bytes_whenever_it_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    for name, time in (("first", "0"), ("second", "1000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", time)
        article.figure(plots.item_frequencies([["tea", "jam"], ["tea"]]), name)
    assert (tmp_path / "first.pdf").read_bytes().startswith(b"%PDF")
    for suffix in ("pdf", "png"):
        first, second = tmp_path.glob(f"*.{suffix}")
        assert first.read_bytes() == second.read_bytes()


def test_wrong_arguments_are_named():
    with pytest.raises(ValueError, match="True, False, None or 'in part', not 'no'"):
        article.claim("It is so.", "It is not.", "no")
    with pytest.raises(ValueError, match="Matplotlib figure or axes, not a DataFrame"):
        article.figure(pd.DataFrame(), "frame")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\t=1"])
def test_formulas_are_guarded(text):
    assert guarded(text) == "'" + text
