"""What a wait shows, in a notebook and to a listener, and how work is stopped."""

import time
from concurrent.futures import CancelledError
from threading import Event

import nbformat
import pytest
from nbclient import NotebookClient

from workbench.progress import COMPILING, compiling, progress_to
from workbench.threads import cancelled_by, drive

SLOW_CELL = """
import os
from workbench import progress
os.environ[progress.PROGRESS_VARIABLE], progress._QUIET_SECONDS = "1", -1
with progress.compiling():
    pass
for title in "Mining", "<b>Sorting</b>":
    with progress.progress_bar(title) as report:
        report(0.5)
"""


def endless():
    while True:
        time.sleep(0.001)
        yield


def test_a_notebook_shows_progress_and_is_clean_afterwards():
    shown = []

    class Watching(NotebookClient):
        def process_message(self, message, cell, index):
            shown.append(message["content"].get("data", {}).get("text/html"))
            return super().process_message(message, cell, index)

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SLOW_CELL)])
    Watching(notebook, kernel_name="python3").execute()
    assert [html for html in shown if html] == [
        f"<progress></progress> {COMPILING}",
        '<progress value="0.500"></progress> Mining',
        '<progress value="0.500"></progress> &lt;b&gt;Sorting&lt;/b&gt;',
    ]
    assert [output.data for output in notebook.cells[0].outputs] == [
        {"text/html": "", "text/plain": ""}
    ]
    assert "widgets" not in notebook.metadata


def test_a_listener_hears_of_progress_and_can_stop_the_work(capsys):
    heard, stop = [], Event()

    def listen(title, share):
        heard.append((title, share))
        if (COMPILING, None) in heard and share:
            stop.set()

    def worker():
        with compiling():
            yield from endless()

    with pytest.raises(CancelledError), cancelled_by(stop), progress_to(listen):
        drive([worker()], "Mining", lambda: 0.25)
    assert set(heard) == {(COMPILING, None), ("Mining", 0.25)}
    assert capsys.readouterr().err == ""


def test_an_error_stops_work_that_another_worker_drives_in_turn():
    started = Event()

    def outer():
        started.set()
        drive([endless()], "Inner", float)
        yield

    def failing():
        started.wait()
        yield 1 / 0

    with pytest.raises(ZeroDivisionError):
        drive([outer(), failing()], "Outer", float)
