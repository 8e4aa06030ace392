"""Compiling and caching, on a small kernel."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core import caching

from workbench.kernels import jit

SOURCE = """
from typing import NamedTuple
from workbench.kernels.jit import kernel, on_demand, step

class Pair(NamedTuple):
    left: object
    right: object

@step
def scaled(number, factor):
    return number * factor

@on_demand
def doubled(number: int) -> int:
    return scaled(number, 2)

@kernel
def total(pair):
    found = scaled(pair.left[0], 1) + scaled(pair.right[0], 10)
    return doubled(found) if found > 100 else found
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Each call defines the kernel anew, as a new process would. It takes two numbers."""
    path, compiled = tmp_path / "sums.py", []
    path.write_text(SOURCE)
    monkeypatch.setattr(jit.config, "CACHE_DIR", str(tmp_path / "cache"))
    compile_extra = jit.KernelPipeline.compile_extra

    def note(pipeline, function):
        compiled.append(function.__name__)
        return compile_extra(pipeline, function)

    monkeypatch.setattr(jit.KernelPipeline, "compile_extra", note)

    def load():
        module = type(sys)("sums")
        monkeypatch.setitem(sys.modules, "sums", module)
        exec(compile(SOURCE, path, "exec"), vars(module))
        compiled.clear()
        return lambda *sides: module.total(module.Pair(*map(np.atleast_1d, sides)))

    load.compiled, load.cache = compiled, tmp_path / "cache"
    return load


def test_a_step_on_demand_is_compiled_when_it_is_first_reached(load):
    total = load()
    assert (total(1, 2), load.compiled) == (21, ["total"])
    assert (total(1, 20), total(2, 20), load.compiled) == (402, 404, ["total", "doubled"])


def test_read_only_arrays_are_not_compiled_for_again(load):
    total, fixed = load(), np.array([3])
    fixed.flags.writeable = False
    assert [total(fixed, 2), total(1, fixed), total(1, 2)] == [23, 31, 21]
    assert load.compiled == ["total"]


def test_an_error_in_a_step_on_demand_reaches_python(load, monkeypatch):
    def interrupt(pipeline, function):
        raise KeyboardInterrupt

    total = load()
    total(1, 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(jit.KernelPipeline, "compile_extra", interrupt)
        total(1, 20)
    assert total(1, 20) == 402


@pytest.mark.parametrize(("suffix", "size"), [("nbi", 0), ("nbi", 40), ("nbc", 500)])
def test_a_truncated_cache_file_is_replaced(load, suffix, size):
    load()(1, 2)
    (path,) = load.cache.rglob(f"*.{suffix}")
    os.truncate(path, size)
    assert (load()(1, 2), load.compiled) == (21, ["total"])
    assert path.stat().st_size > size


@pytest.mark.parametrize("failing", ["load", "save"])
def test_a_cache_that_fails_only_costs_time(load, monkeypatch, failing):
    def refuse(*args):
        raise PermissionError

    monkeypatch.setattr(caching.IndexDataCacheFile, failing, refuse)
    assert (load()(1, 20), load.compiled) == (402, ["total", "doubled"])


def test_kernels_run_with_no_folder_to_cache_them_in(load, monkeypatch):
    def refuse(*args, **options):
        raise PermissionError

    monkeypatch.setattr(os, "makedirs", refuse)
    assert load()(1, 20) == 402


def test_line_endings_do_not_change_the_digest(tmp_path):
    for name, text in ("unix", SOURCE), ("windows", SOURCE.replace("\n", "\r\n")), ("edit", " "):
        (tmp_path / name).write_bytes(text.encode())
    unix, windows, edit = (jit._digest(tmp_path / name) for name in ("unix", "windows", "edit"))
    assert unix == windows != edit


def test_turning_the_compiler_off_is_explained():
    command = [sys.executable, "-c", "import workbench as wb; wb.frequent([[1]], min_count=1)"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ended.stderr.splitlines()[-1].startswith("ValueError: Itemset Workbench needs Numba's")
