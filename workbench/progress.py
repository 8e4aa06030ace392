"""Tells the user about a wait: in a terminal, in a notebook, or through a listener of theirs."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from html import escape
from time import monotonic
from uuid import uuid4

PROGRESS_VARIABLE = "WORKBENCH_PROGRESS"
COMPILING = "Compiling kernels for this machine; later runs reuse them."
_QUIET_SECONDS = 1.0

Listener = Callable[[str, float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def progress_to(listener: Listener) -> Iterator[None]:
    """Work that this thread starts calls `listener(title, share)`, and shows no bar of its own.

    The share runs from 0 to 1 for each stage of the work. It is None while kernels compile.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the finished share. A bar shows if the work proves slow."""
    started, listener = monotonic(), _listener.get()
    with ExitStack() as on_exit:

        def report(share: float) -> None:
            nonlocal listener
            if share <= 0:
                return
            if listener is None and monotonic() - started > _QUIET_SECONDS and _is_wanted():
                listener = on_exit.enter_context(_notebook_line() if _cell() else _terminal_bar())
            if listener is not None:
                listener(title, min(share, 1.0))

        yield report


@contextmanager
def compiling() -> Iterator[None]:
    """Says that the wait is a compilation."""
    with ExitStack() as on_exit:
        if listener := _listener.get():
            listener(COMPILING, None)
        elif _is_wanted() and _cell():
            on_exit.enter_context(_notebook_line())(COMPILING, None)
        elif _is_wanted():
            _print_once(COMPILING)
        yield


def _is_wanted() -> bool:
    return os.environ.get(PROGRESS_VARIABLE) != "0"


def _cell() -> int | None:
    """The number of the running notebook cell, or None outside a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.execution_count if shell and hasattr(shell, "kernel") else None


@cache
def _print_once(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def _terminal_bar() -> Iterator[Listener]:
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}"
    with tqdm(total=1.0, leave=False, bar_format=layout, disable=None) as bar:

        def show(title: str, share: float | None) -> None:
            bar.set_description_str(title, refresh=False)
            bar.update(max(0.0, (share or 0.0) - bar.n))

        yield show


@contextmanager
def _notebook_line() -> Iterator[Listener]:
    """Plain HTML that is emptied afterwards. A widget would leave an error in a saved notebook."""
    from IPython.display import update_display

    def write(html: str, text: str) -> None:
        output = {"text/html": html, "text/plain": text}
        update_display(output, raw=True, display_id=_output_of(_cell()))

    def show(title: str, share: float | None) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        write(f"<progress{value}></progress> {escape(title)}", title)

    try:
        yield show
    finally:
        write("", "")


@cache
def _output_of(cell: int | None) -> str:
    """The id of the one output that all of a cell's waits share. The first of them adds it."""
    from IPython.display import display

    output_id = uuid4().hex
    display({"text/html": "", "text/plain": ""}, raw=True, display_id=output_id)
    return output_id
