"""How kernels are compiled and cached."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from workbench.threads import PROGRESS_VARIABLE

_njit: Any = numba.njit
_FOLDER = Path(__file__).parent
# Without Numba's runtime there is no reference counting, which costs more than a short loop does.
# The price is that a kernel cannot allocate: its caller passes every array in.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba watches only a function's own file. The cache entry is named after the function, so
    # putting a digest in the name also retires it when a step in another file changes.
    function.__qualname__ += "_" + _digest(function.__module__.rpartition(".")[2])
    compiled = _njit(cache=True, **(_OPTIONS | options))(function)
    if not options.get("_nrt"):
        # Before it reads its cache, Numba sets up its compiler and runtime: a third of a short
        # command's time. Code that uses no runtime needs neither.
        compiled._cache.load_overload = compiled._cache._load_overload
    return compiled


def object_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that keeps the GIL, because it handles Python objects."""
    return kernel(function, nogil=False)


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a step so short, or so hot, that a call would cost more than its work."""
    return _njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


@cache
def _digest(module: str) -> str:
    """A digest of a kernel module's source and of the kernel modules that it imports."""
    source = (_FOLDER / f"{module}.py").read_bytes()
    imported = re.findall(rb"^from workbench\.kernels\.(\w+) import", source, re.MULTILINE)
    digests = "".join(_digest(name.decode()) for name in imported)
    return hashlib.sha256(source + digests.encode()).hexdigest()[:8]


class _CompileNotice(event.Listener):
    """Says once that the wait is a compilation. Loading from the cache raises no event."""

    said = False

    def on_start(self, started: Any) -> None:
        if os.environ.get(PROGRESS_VARIABLE) == "0":
            return
        if not self.said and started.data["dispatcher"].__module__.startswith(__package__):
            self.said = True
            print("Compiling kernels for this machine; later runs reuse them.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
