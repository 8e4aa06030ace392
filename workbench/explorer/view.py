"""The explorer's widget: controls, and a table, a plot and an explanation that follow them."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from html import escape
from threading import Event

import ipywidgets as widgets

from workbench import plots
from workbench.article.prose import NOT_MATHS
from workbench.explanation import explain
from workbench.explorer import clickable_table, controls
from workbench.explorer.answers import Request, answer
from workbench.labels import set_text
from workbench.loading import Source, as_baskets
from workbench.mine import FAMILIES, Family, family_named
from workbench.progress import progress_to
from workbench.results import Result, Rules
from workbench.threads import cancelled_by
from workbench.transactions import Transactions

_ROWS = 100
_DRAWN = 15


def explore(db: Source, family: str = "frequent") -> "Explorer":
    """An interactive view of `db`. Its `.result` is what it shows, for use in further cells."""
    if not _is_explorable(family_named(family)):
        raise ValueError(f"The explorer has one set of baskets, and {family} needs two.")
    baskets = as_baskets(db)
    if not isinstance(baskets, Transactions):
        raise ValueError("The explorer needs the baskets on this machine: explore db.collect().")
    return Explorer(baskets, family)


def _is_explorable(family: Family[Result]) -> bool:
    arguments = family.arguments.values()
    return not any(argument.is_required and argument.kind == "baskets" for argument in arguments)


class Explorer(widgets.VBox):
    """Mining runs on a thread of its own, so the controls and the kernel stay responsive."""

    def __init__(self, db: Transactions, family: str) -> None:
        self.db = db
        self._result: Result | None = None
        self._worker = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None
        self._outdated = Event()
        super().__init__([*self._make_controls(family), *self._make_outputs()])
        self._scope = f"wb-{self.model_id}"
        self.add_class("wb-explorer")
        self.add_class(self._scope)
        self._adapt_to_family()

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

    def _make_controls(self, family: str) -> list[widgets.Widget]:
        names = [name for name, each in FAMILIES.items() if _is_explorable(each)]
        self.family = widgets.Dropdown(options=names, value=family, description="Family")
        self.order = widgets.Dropdown(description="Sort by")
        self.search = widgets.Text(description="Search", placeholder="part of an item's name")
        self.item = widgets.Dropdown(
            options=controls.matching_items(self.db, ""), description="Must hold"
        )
        self.sliders = controls.sliders(self.db)
        # Like the other controls, each slider is an attribute, such as `min_count`.
        for name, slider in self.sliders.items():
            setattr(self, name, slider)
        self.fields: dict[str, widgets.ValueWidget] = {}
        self._more = widgets.Accordion([_row([])])
        self._more.set_title(0, "More settings")
        self._more.selected_index = None

        self.family.observe(self._adapt_to_family, "value")
        self.search.observe(self._offer_items, "value")
        for control in (self.order, self.item, *self.sliders.values()):
            control.observe(self._request, "value")
        return [
            _row([self.family, self.order]),
            _row([self.search, self.item]),
            _row(list(self.sliders.values())),
            self._more,
        ]

    def _make_outputs(self) -> list[widgets.Widget]:
        self.stop = widgets.Button(description="Stop", layout={"width": "6em"})
        self.stop.on_click(self._abandon)
        self.progress = widgets.FloatProgress(max=1, layout={"width": "12em"})
        self._busy = _row([self.stop, self.progress])
        self.status = widgets.HTML()
        self.table = widgets.HTML()
        self.pattern = widgets.Dropdown(description="Explain", layout={"width": "98%"})
        self.pattern.add_class(clickable_table.LIST_CLASS)
        self.pattern.observe(self._explain, "value")
        self.explanation = widgets.HTML(layout={"flex": "1 1 24em", "min_width": "0"})
        self.plot = widgets.Image(layout={"width": "100%", "margin": "0"})
        self._style = widgets.HTML(clickable_table.style_html("", None), layout={"display": "none"})
        plot_box = widgets.VBox([self.plot], layout={"flex": "1 1 36em", "max_width": "56em"})
        self._details = widgets.VBox([self.pattern, _row([self.explanation, plot_box])])
        self._details.layout.display = "none"
        return [self._busy, self.status, self.table, self._details, self._style]

    def _adapt_to_family(self, _: object = None) -> None:
        """Offer the controls that the chosen family takes, and mine it."""
        family = family_named(self.family.value)
        for name, slider in self.sliders.items():
            slider.layout.display = None if name in family.arguments else "none"
        for control in (self.search, self.item):
            control.disabled = "include" not in family.arguments
        self.fields = controls.fields(family, self.sliders)
        for field in self.fields.values():
            field.observe(self._request, "value")
        self._more.children[0].children = list(self.fields.values())

        # An order that the user chose stays, if this family has it.
        chosen = self.order.value if self.order.index else None
        orders = controls.orders(family)
        self.order.options = orders
        self.order.value = chosen if chosen in orders else orders[0]
        self._request()

    def _offer_items(self, _: object) -> None:
        self.item.options = controls.matching_items(self.db, self.search.value)
        self.item.index = 0

    def _abandon(self, _: object = None) -> None:
        """Stop the search in hand, and any that waits its turn."""
        self._outdated.set()
        self._outdated = Event()

    def _request(self, _: object = None) -> None:
        self._abandon()
        self._latest = self._worker.submit(self._update, self._outdated)

    def _settings(self) -> Request:
        family = family_named(self.family.value)
        arguments: dict[str, object] = {
            name: slider.value
            for name, slider in self.sliders.items()
            if name in family.arguments and slider.value
        }
        if not self.item.disabled and self.item.value not in (None, controls.ANY_ITEM):
            arguments["include"] = [self.db.labels[self.item.value]]
        typed = {name: field.value for name, field in self.fields.items()}
        arguments |= controls.typed_arguments(family, typed)
        return Request(family, arguments, self.order.value)

    def _update(self, outdated: Event) -> None:
        """Runs on the worker. A later change of a control sets `outdated`, and asks again."""
        self._show_progress("Mining", 0)
        self._busy.layout.display = None
        try:
            with cancelled_by(outdated), progress_to(self._show_progress):
                found, summary, call = answer(self.db, self._settings())
                if outdated.is_set():
                    raise CancelledError
                self._show(found)
            self._say(summary, call)
        except CancelledError:
            self._show(None)
            self._say("Stopped. Change a control to search again.")
        except Exception as error:  # On this thread there is no cell to show it.
            self._show(None)
            self._say(str(error) if isinstance(error, ValueError) else repr(error))
        finally:
            self._busy.layout.display = "none"

    def _show_progress(self, title: str, share: float | None) -> None:
        self._say(f"{title.removesuffix('.')} …")
        self.progress.value = share or 0

    def _say(self, text: str, call: str = "") -> None:
        code = f"<br><code>{escape(call, quote=False)}</code>" if call else ""
        self.status.value = f'<p class="{NOT_MATHS}">{escape(text, quote=False)}{code}</p>'

    def _show(self, found: Result | None) -> None:
        self._result = found
        self.pattern.options = []
        if not found:
            self.table.value = ""
            self._details.layout.display = "none"
            return
        first = found.head(_ROWS)
        self.table.value = clickable_table.table_html(first, len(found))
        if isinstance(found, Rules):
            patterns, figure = list(first), plots.rule_scatter(found)
        else:
            patterns, figure = [(itemset,) for itemset in first], plots.network(first, _DRAWN)
        self.pattern.options = [(" ⇒ ".join(map(set_text, sides)), sides) for sides in patterns]
        self.pattern.index = 0
        self.plot.value = figure.to_png()
        self._details.layout.display = None

    def _explain(self, _: object) -> None:
        sides = self.pattern.value
        self._style.value = clickable_table.style_html(self._scope, self.pattern.index)
        self.explanation.value = explain(self.db, *sides)._repr_html_() if sides else ""


def _row(children: Sequence[widgets.Widget]) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "flex-start"})
