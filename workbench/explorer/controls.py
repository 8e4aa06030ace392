"""Sliders, item search, and a table and a plot that follow them, for JupyterLab."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from html import escape
from threading import Event
from typing import Any

import ipywidgets as widgets
import numpy as np

import workbench as wb
from workbench import plots
from workbench.article import table_formats, table_html
from workbench.article.prose import NOT_MATHS
from workbench.labels import label_text, set_text
from workbench.loading import as_baskets
from workbench.measures import measure
from workbench.results import Result
from workbench.threads import cancelled_by

_FAMILIES = ("frequent", "closed", "maximal", "generators", "non_derivable", "collective", "rules")
_LEVELS = (1.01, 1.02, 1.05, 1.1, 1.15, 1.2, 1.3, 1.5, 2, 3, 5, 10, 100)
_LIMIT = 100_000
_BEST_OF_TOO_MANY = 2_000
_ROWS = 100
_MATCHES = 50
_DRAWN = 15


def explore(db: Any, family: str = "frequent") -> "Explorer":
    """An interactive view of `db`. Its `.result` is what it shows, for use in further cells."""
    if family not in _FAMILIES:
        raise ValueError(f"family must be one of {', '.join(_FAMILIES)}, not {family!r}.")
    return Explorer(as_baskets(db), family)


class Explorer(widgets.VBox):
    """Mining runs on a thread of its own, so the controls and the kernel stay responsive."""

    def __init__(self, db: Any, family: str) -> None:
        self.db, self._result = db, None
        self._worker = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None
        self._outdated = Event()
        self._add_controls(family)
        self.status, self.table, self.explanation = (widgets.HTML() for _ in range(3))
        self.table.layout = {"flex": "1 1 26em", "min_width": "0"}
        self.table.add_class("jp-RenderedHTMLCommon")
        self.explanation.add_class("jp-RenderedHTMLCommon")
        self.plot = widgets.Image(layout={"max_width": "100%"})
        self.pattern = widgets.Dropdown(description="Explain", layout={"width": "95%"})
        beside = [self.plot, self.pattern, self.explanation]
        details = widgets.VBox(beside, layout={"flex": "1 1 34em", "min_width": "0"})

        thresholds = [self.min_count, self.min_length, self.level, self.min_confidence]
        for control in (self.family, self.order, self.item, *thresholds):
            control.observe(self._request, "value")
        self.search.observe(self._offer_items, "value")
        self.pattern.observe(self._explain, "value")
        rows = [[self.family, self.order], [self.search, self.item], thresholds]
        wrapping = {"flex_flow": "row wrap", "align_items": "flex-start"}
        rows += [[self.status], [self.table, details]]
        super().__init__([widgets.HBox(row, layout=wrapping) for row in rows])
        self._request()

    def __repr__(self) -> str:
        return f"<Explorer of {self.db!r}>"

    @property
    def result(self) -> Result | None:
        """The patterns for the present settings, once mined. None if refused or stopped."""
        try:
            if self._latest is not None:
                self._latest.result()
        except KeyboardInterrupt:
            self._abandon()
            raise
        return self._result

    def close(self) -> None:
        self._abandon()
        super().close()

    def _abandon(self) -> None:
        """Stop the search in hand, and any that waits its turn."""
        self._outdated.set()
        self._outdated = Event()

    def _add_controls(self, family: str) -> None:
        common = wb.frequent(self.db, top=500, min_length=2).columns["count"]
        start = int(common[-1]) if len(common) else 1
        ladder = np.geomspace(1, self.db.item_counts.max(initial=1), 40).round().astype(int)
        counts = sorted({*ladder.tolist(), start})
        look = {
            "continuous_update": False,
            "style": {"description_width": "initial"},
            "layout": {"width": "28em", "margin": "4px 3em 4px 0"},
        }
        self.family = widgets.Dropdown(options=_FAMILIES, value=family, description="Family")
        self.order = widgets.Dropdown(options=["strength", "lift", "count"], description="Sort by")
        self.search = widgets.Text(description="Search", placeholder="part of an item's name")
        self.item = widgets.Dropdown(options=[("any item", -1)], description="Must hold")
        self.min_count = widgets.SelectionSlider(
            options=[(f"{c:,} ({c / max(len(self.db), 1):.2%})", c) for c in counts],
            value=start,
            description="Least count",
            **look,
        )
        self.min_length = widgets.IntSlider(2, 1, 8, description="Fewest items", **look)
        self.level = widgets.SelectionSlider(
            options=_LEVELS, value=1.1, description="Level", **look
        )
        self.min_confidence = widgets.SelectionSlider(
            options=[(f"{percent}%", percent / 100) for percent in range(5, 101, 5)],
            value=0.3,
            description="Least confidence",
            **look,
        )

    def _offer_items(self, _: Any) -> None:
        """An exact match first, then the commonest items whose names hold the text."""
        text, labels = self.search.value.strip().casefold(), self.db.labels
        by_count = np.argsort(-self.db.item_counts, kind="stable").tolist() if text else []
        codes = [code for code in by_count if text in str(labels[code]).casefold()]
        codes.sort(key=lambda code: str(labels[code]).casefold() != text)
        options = [(label_text(labels[code]), code) for code in codes[:_MATCHES]]
        options.append(("any item" if codes or not text else "no match, so any item", -1))
        self.item.options = options
        self.item.value = options[0][1]

    def _request(self, _: Any = None) -> None:
        family = self.family.value
        arguments = {"min_count": self.min_count.value, "min_length": self.min_length.value}
        for owner, name in (("collective", "level"), ("rules", "min_confidence")):
            slider = getattr(self, name)
            slider.layout.display = None if family == owner else "none"
            if family == owner:
                arguments[name] = slider.value
        if self.item.value not in (None, -1):
            arguments["include"] = [self.db.labels[self.item.value]]
        self._abandon()
        request = family, arguments, self.order.value, self._outdated
        self._latest = self._worker.submit(self._update, *request)

    def _update(self, family: str, arguments: dict[str, Any], order: str, outdated: Event) -> None:
        self.status.value = "Mining …"
        try:
            with cancelled_by(outdated):
                found, summary = self._mine(family, arguments)
            self._show(found, order)
            given = "".join(f", {k}={v!r}" for k, v in found.parameters.items() if k != "limit")
            summary += f" wb.{family}(db{given})"
        except CancelledError:
            self._show(None, order)
            summary = "Stopped. Change a control to search again."
        except Exception as error:  # On this thread there is no cell to show it.
            self._show(None, order)
            summary = f"{type(error).__name__}: {error}"
        self.status.value = f'<span class="{NOT_MATHS}">{escape(summary)}</span>'

    def _mine(self, family: str, arguments: dict[str, Any]) -> tuple[Result, str]:
        miner = getattr(wb, family)
        try:
            found = miner(self.db, **arguments, limit=_LIMIT)
        except wb.TooManyPatterns:
            found = miner(self.db, **arguments, top=_BEST_OF_TOO_MANY)
            return found, f"More than {_LIMIT:,} patterns; only the best {len(found):,} were kept:"
        return found, found.why_empty or f"{len(found):,} pattern{'s' * (len(found) > 1)}:"

    def _show(self, found: Any, order: str) -> None:
        self._result, self.pattern.options = found, []
        self.plot.layout.display = None if found else "none"
        if not found:
            self.table.value = ""
            return
        scores = measure(found, "support" if order == "count" else order)
        first = found.take(np.argsort(-scores, kind="stable")[:_ROWS])
        frame, is_rules = first.to_frame(["lift", "strength"]), found.family == "rules"
        caption = f"The first {_ROWS} by {order}." if len(found) > _ROWS else ""
        self.table.value = table_html.to_html(
            table_formats.for_reading(table_formats.columns_of(frame)), caption
        )
        figure = plots.rule_scatter(found) if is_rules else plots.network(first, _DRAWN)
        self.plot.value = figure._repr_png_()
        patterns = list(first) if is_rules else [(itemset,) for itemset in first]
        self.pattern.options = [(" ⇒ ".join(map(set_text, sides)), sides) for sides in patterns]
        self.pattern.index = 0

    def _explain(self, _: Any) -> None:
        sides = self.pattern.value
        self.explanation.value = wb.explain(self.db, *sides)._repr_html_() if sides else ""
