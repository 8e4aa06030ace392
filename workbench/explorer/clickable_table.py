"""The explorer's table of patterns, in which a click on a row chooses that pattern."""

from workbench.article.table_formats import columns_of, for_reading, rows_note
from workbench.article.table_html import to_html
from workbench.results import Result

# The class of the drop-down list of patterns.
LIST_CLASS = "wb-patterns"

_FORMATS = {"support": ".2%", "confidence": ".1%"}
# An HTML widget tells Python of no click, so the click works the list, which does.
_ON_CLICK = f"""
const row = event.target.closest('tbody tr');
const list = this.closest('.wb-explorer').querySelector('.{LIST_CLASS} select');
if (row) {{
  list.selectedIndex = row.sectionRowIndex;
  list.dispatchEvent(new Event('change', {{bubbles: true}}));
}}"""
_STYLE = """<style>
.wb-explorer .widget-html-content { min-width: 0; line-height: 1.4 }
.wb-explorer .wb-scroll { max-height: 25em !important }
.wb-explorer table { border-collapse: collapse; border: 0 }
.wb-explorer :is(th, td) { padding: 0.25em 0.5em; text-align: right }
.wb-explorer tr { border-bottom: 1px solid #8884 }
.wb-explorer .wb-table tbody tr { cursor: pointer }
.wb-explorer .wb-table tbody tr:hover { background: #8882 }
.wb-explorer .wb-table th { position: sticky; top: 0; background: var(--jp-layout-color2, #eee) }
.wb-explorer td[style] { min-width: 7em; overflow-wrap: anywhere }
.wb-explorer p { margin: 0.5em 0 }
</style>"""


def table_html(first: Result, n_rows: int) -> str:
    """A table of the first patterns, of `n_rows` in all."""
    columns = for_reading(columns_of(first.to_frame(["lift", "strength"])), _FORMATS)
    note = rows_note(len(first), n_rows, ranked=True)
    table = to_html(columns, "Click a row to have it explained.", note)
    return f'<div onclick="{_ON_CLICK}">{table}</div>'


def style_html(scope: str, chosen_row: int | None) -> str:
    """The style sheet, which marks the chosen row of the explorer that has the class `scope`."""
    if chosen_row is None:
        return _STYLE
    row = f".wb-explorer.{scope} .wb-table tbody tr:nth-child({chosen_row + 1})"
    return f"{_STYLE}<style>{row} {{ background: #2f86c444 }}</style>"
