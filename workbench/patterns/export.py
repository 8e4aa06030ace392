"""Results in the forms that other tools read."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def spreadsheet_text(text: str) -> str:
    """A cell's text, behind an apostrophe if a spreadsheet would otherwise run it as a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("tea")
    ("'=1+1", 'tea')
    """
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
