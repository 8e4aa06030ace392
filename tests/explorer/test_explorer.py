import json
import os
import re
import secrets
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from html import unescape
from pathlib import Path

import nbformat
import numpy as np
import pytest
from browser import browser  # noqa: F401

import workbench as wb
from workbench.explorer import answers
from workbench.mine import FAMILIES, Family
from workbench.search import depth_first

CHAPTER = [list(basket) for basket in ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]]


def test_table_plot_and_explanation_follow_the_controls():
    explorer = wb.explore(CHAPTER, "closed")
    explorer.min_count.value = 3
    assert list(explorer.result) == list(wb.closed(CHAPTER, min_count=3, min_length=2))
    assert "{A, B, D, E}" in explorer.table.value
    plot = explorer.plot.value

    explorer.search.value = "c"
    assert list(explorer.result) == [("B", "C"), ("B", "C", "E")]
    assert "{A, B, D, E}" not in explorer.table.value
    assert explorer.plot.value != plot
    explorer.pattern.index = 1
    assert "{B, C, E}" in explorer.explanation.value


def shown_call(explorer):
    return unescape(re.search("<code>(.*)</code>", explorer.status.value)[1])


def test_the_shown_call_gives_the_table_in_its_order():
    explorer = wb.explore(CHAPTER)
    for order, first in (("count", ("B", "E")), ("strength", ("A", "E"))):
        explorer.order.value = order
        assert len(explorer.result) == 26
        assert explorer.pattern.value == (first,)
        called = eval(shown_call(explorer), {"wb": wb, "db": CHAPTER})
        assert list(called) == [sides[0] for _, sides in explorer.pattern.options]


def test_every_family_can_be_shown():
    explorer = wb.explore(CHAPTER * 20 + [["F", "G"]] * 40)
    for family in explorer.family.options:
        explorer.family.value = family
        assert explorer.result.family == family, explorer.status.value
        assert shown_call(explorer).startswith(f"wb.{family}(db")
        assert "<table" in explorer.table.value


def test_a_new_family_appears_with_a_box_for_its_own_argument(monkeypatch):
    def short(db, longest: int):
        return wb.frequent(db, min_count=1, max_length=longest)

    monkeypatch.setitem(FAMILIES, "short", Family(short, find=None))
    explorer = wb.explore(CHAPTER, "short")
    assert explorer.result is None and "needs longest" in explorer.status.value
    explorer.fields["longest"].value = "one"
    assert explorer.result is None and "must be a number" in explorer.status.value
    explorer.fields["longest"].value = "1"
    assert len(explorer.result) == 5
    assert shown_call(explorer) == "wb.short(db, longest=1)"


def test_an_empty_answer_says_why():
    explorer = wb.explore([["a"], ["b"]])
    assert len(explorer.result) == 0
    assert explorer.table.value == explorer.explanation.value == ""
    assert explorer.result.why_empty[:12] in explorer.status.value


def test_of_too_many_itemsets_it_says_which_were_kept():
    explorer = wb.explore([list(range(40))])
    explorer.order.value = "lift"
    assert len(explorer.result) == 2000
    assert "More than 100,000 patterns" in explorer.status.value
    assert "are the commonest, and were then sorted by lift" in explorer.status.value


def test_of_too_many_rules_it_keeps_the_best_by_the_chosen_measure(monkeypatch):
    monkeypatch.setattr(answers, "_LIMIT", 50)
    monkeypatch.setattr(answers, "_KEPT_OF_TOO_MANY", 4)
    explorer = wb.explore([*CHAPTER, ["rare", "pair"]], "rules")
    explorer.order.value = "lift"
    assert explorer.result.to_frame()["lift"].tolist()[:2] == [7, 7]
    assert "The best 4 rules by lift" in explorer.status.value


@pytest.fixture
def busy(monkeypatch):
    """An explorer in the midst of a search that would take years, since no set is that long."""
    dense, begun = np.random.default_rng(0).random((300, 120)) < 0.8, threading.Event()
    explorer = wb.explore(CHAPTER)
    assert len(explorer.result) == 26
    real_drive = depth_first.drive

    def maximal(db):
        return wb.maximal(wb.load(dense), min_count=10, min_length=45)

    monkeypatch.setattr(depth_first, "drive", lambda *work: (begun.set(), real_drive(*work)))
    monkeypatch.setitem(FAMILIES, "maximal", replace(FAMILIES["maximal"], miner=maximal))
    explorer.family.value = "maximal"
    assert begun.wait(120)
    yield explorer
    explorer.close()


def test_a_change_stops_the_search_in_hand(busy):
    busy.family.value = "closed"
    assert busy.result.family == "closed"


def test_the_stop_button_stops_it(busy):
    busy.stop.click()
    assert busy.result is None and "Stopped" in busy.status.value


def test_ctrl_c_stops_the_search_that_a_cell_waits_for(busy):
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        len(busy.result)
    assert busy.result is None and "Stopped" in busy.status.value


CELL = f"""
import time, workbench as wb
from workbench import mine, threads
def endless(db):
    threads.drive([iter(lambda: time.sleep(0.05), 0)], "Searching", lambda: 0.5)
mine.register(mine.Family(endless, None))
wb.explore({CHAPTER!r})"""


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook that opens the explorer, in a JupyterLab of the test's own."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "explore.ipynb")
    token, folder = secrets.token_hex(), tmp_path / "jupyter"
    variables = {f"JUPYTER_{kind}_DIR": str(folder) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables |= {"JUPYTER_TOKEN": token, "PYTHONPATH": str(Path(wb.__file__).parents[1])}
    options = [
        "--ip=127.0.0.1",
        "--port=0",
        "--no-browser",
        "--allow-root",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables) as server:
        try:
            deadline = time.monotonic() + 120
            while not list(folder.glob("jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            port = json.loads(next(folder.glob("jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/lab/tree/explore.ipynb?token={token}"
        finally:
            server.terminate()


def test_a_click_a_slider_and_stop_work_in_a_narrow_jupyterlab(browser, lab):  # noqa: F811
    from playwright.sync_api import expect

    patience = 120_000
    with browser.new_context(viewport={"width": 1024, "height": 1500}) as context:
        page = context.new_page()
        page.set_default_timeout(patience)
        page.goto(lab)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("Control+Enter")
        rows = page.locator(".wb-table tbody tr")
        expect(rows).to_have_count(26, timeout=patience)
        page.locator(".wb-explorer img").wait_for()
        assert page.locator(".wb-scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
        table, plot = (page.locator(x).bounding_box() for x in (".wb-scroll", ".wb-explorer img"))
        assert plot["y"] >= table["y"] + table["height"]

        rows.filter(has_text="{B, C, E}").click()
        expect(page.locator(".wb-explorer b")).to_have_text("{B, C, E}", timeout=patience)

        slider = page.locator(".widget-hslider", has_text="Least count")
        track = slider.locator(".noUi-base").bounding_box()
        slider.locator(".noUi-handle").hover()
        page.mouse.down()
        page.mouse.move(track["x"] + 0.8 * track["width"], track["y"], steps=5)
        page.mouse.up()
        expect(rows).to_have_count(1, timeout=patience)
        expect(rows).to_contain_text("{B, E}")

        page.get_by_label("Family").select_option("endless")
        page.get_by_text("Searching …").wait_for()
        page.get_by_role("button", name="Stop", exact=True).click()
        page.get_by_text("Stopped.").wait_for()
