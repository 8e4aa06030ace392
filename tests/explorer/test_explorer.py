import json
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import nbformat
import numpy as np
import pytest
from browser import browser  # noqa: F401

import workbench as wb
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


def test_the_table_follows_the_chosen_order():
    explorer = wb.explore(CHAPTER)
    for order, first in (("count", ("B", "E")), ("strength", ("A", "E"))):
        explorer.order.value = order
        assert len(explorer.result) == 26
        assert explorer.pattern.value == (first,)


def test_every_family_can_be_shown():
    explorer = wb.explore(CHAPTER)
    for family in explorer.family.options:
        explorer.family.value = family
        assert explorer.result.family == family
        assert f"wb.{family}(db" in explorer.status.value
        assert "<table" in explorer.table.value


def test_an_empty_answer_says_why():
    explorer = wb.explore([["a"], ["b"]])
    assert len(explorer.result) == 0
    assert explorer.table.value == explorer.explanation.value == ""
    assert explorer.result.why_empty[:12] in explorer.status.value


def test_a_blow_up_shows_the_best_patterns():
    explorer = wb.explore([list(range(40))])
    assert len(explorer.result) == 2000
    assert "More than 100,000 patterns" in explorer.status.value


@pytest.fixture
def busy(monkeypatch):
    """An explorer in the midst of a search that would take years, since no set is that long."""
    dense, begun = np.random.default_rng(0).random((300, 120)) < 0.8, threading.Event()
    explorer = wb.explore(CHAPTER)
    assert len(explorer.result) == 26
    real_drive, real_miner = depth_first.drive, wb.maximal
    monkeypatch.setattr(depth_first, "drive", lambda *work: (begun.set(), real_drive(*work)))
    monkeypatch.setattr(
        wb, "maximal", lambda *_, **__: real_miner(wb.load(dense), min_count=10, min_length=45)
    )
    explorer.family.value = "maximal"
    assert begun.wait(120)
    yield explorer
    explorer.close()


def test_a_change_stops_the_search_in_hand(busy):
    busy.family.value = "closed"
    assert busy.result.family == "closed"


def test_ctrl_c_stops_the_search_that_a_cell_waits_for(busy):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        len(busy.result)
    assert busy.result is None and "Stopped" in busy.status.value


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook that opens the explorer, in a JupyterLab of the test's own."""
    code = f"import workbench as wb\nwb.explore({CHAPTER!r})"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel)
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


def test_a_slider_changes_the_table_in_jupyterlab(browser, lab):  # noqa: F811
    from playwright.sync_api import expect

    patience = 120_000
    with browser.new_context(viewport={"width": 1500, "height": 1200}) as context:
        page = context.new_page()
        page.set_default_timeout(patience)
        page.goto(lab)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").click()
        page.keyboard.press("Control+Enter")
        rows = page.locator(".wb-table tbody tr")
        expect(rows).to_have_count(26, timeout=patience)

        slider = page.locator(".widget-hslider", has_text="Least count")
        track = slider.locator(".noUi-base").bounding_box()
        slider.locator(".noUi-handle").hover()
        page.mouse.down()
        page.mouse.move(track["x"] + 0.8 * track["width"], track["y"], steps=5)
        page.mouse.up()
        expect(rows).to_have_count(1, timeout=patience)
        expect(rows).to_contain_text("{B, E}")
