"""Tables as LaTeX, to be `\\input` into a document that loads the package booktabs."""

import re
from collections.abc import Iterable, Sequence

from workbench.article.table_formats import TextColumn

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
# Signs that pdfLaTeX knows only as commands in a formula.
_SIGNS = {
    **{chr(ord("α") + at): name for at, name in enumerate(_GREEK.split()) if name != "omicron"},
    "∞": "infty",
    "¬": "neg",
    "⇒": "Rightarrow",
    "≤": "leq",
    "≥": "geq",
    "≈": "approx",
    "≠": "neq",
    "∅": "emptyset",
}
_ESCAPES = str.maketrans(
    {
        **{sign: f"$\\{name}$" for sign, name in _SIGNS.items()},
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{chr(code): " " for code in (*range(32), 127)},
        # In braces, these cannot be taken for an option of the line break before them.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "\N{MINUS SIGN}": "$-$",
    }
)
# TeX would join two hyphens into a dash, and two apostrophes or commas into a quotation mark.
_LIGATURE = re.compile(r"([-',])(?=\1)")


def to_latex(columns: Sequence[TextColumn], caption: str) -> str:
    """A `tabular`, in which every cell stays text. The caption comes first, as a comment."""
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    cells = [map(_number if column.numeric else _text, column.texts) for column in columns]
    lines = [
        f"% {_text(caption)}".rstrip(),
        f"\\begin{{tabular}}{{{alignment or 'l'}}}",
        r"\toprule",
        _row(_text(column.heading) for column in columns),
        r"\midrule",
        *map(_row, zip(*cells, strict=True)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", text.translate(_ESCAPES))


def _number(text: str) -> str:
    return re.sub("^-", "$-$", _text(text))
