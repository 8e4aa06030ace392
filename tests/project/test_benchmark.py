"""The benchmark's arithmetic. Nothing here is timed."""

import pandas as pd

from benchmarks.summary import summarise


def test_a_ratio_is_against_the_closest_correct_peer_from_its_own_start(tmp_path):
    runs = [
        ("library", "lists", True, 6.0),
        ("program", "file", True, 8.0),
        ("miscounter", "file", False, 0.1),
        ("workbench/1", "lists", True, 2.0),
        ("workbench/2", "lists", True, 1.0),
        ("workbench/1", "file", True, 4.0),
        ("workbench/2", "file", True, 2.0),
    ]
    frame = pd.DataFrame(runs, columns=["contestant", "start", "agrees", "seconds"])
    frame = frame.assign(cell="x closed 2", family="closed", full=False, patterns=7, megabytes=1)
    frame = frame.assign(build="current")
    lines = summarise(frame, tmp_path).splitlines()
    assert lines[-1].startswith("| all | 1 | 4.0× | 4.0× | 4.0× | 2.0× |")
    cell = pd.read_csv(tmp_path / "cells.csv").iloc[0]
    assert cell[["peer", "peer_ms", "our_ms"]].tolist() == ["program", 8000, 2000]
