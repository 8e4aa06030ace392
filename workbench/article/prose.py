"""Values as a reader sees them: sets of labels, and Markdown in which values stay text."""

import html
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Number, Real
from string import Formatter
from typing import Any

from workbench.labels import Label, label_key, set_text

LABEL_SETS = (tuple, list, set, frozenset)
# The classes by which MathJax 3 and MathJax 2 know to leave an element alone.
NOT_MATHS = "mathjax_ignore tex2jax_ignore"

# Whatever Markdown or HTML could act on. Points and signs within numbers are harmless, and are
# left alone so that a number can stand in a formula.
_ACTIVE = re.compile(r"[!#$&()*+:<=>@\[\\\]^_`{|}~\r\n\t]|[.-](?!\d)|(?<!\d)\.|^ | $")
_CODE = re.compile(r"```\w*\n(?P<block>.*?)```|`(?P<span>[^`]+)`", re.DOTALL)
_SLOT = "\ue000"


def plain_text(value: Any) -> str:
    """`str`, except that a collection is written as a set of labels."""
    return set_text(in_order(value)) if isinstance(value, LABEL_SETS) else str(value)


def in_order(labels: Iterable[Label]) -> Iterable[Label]:
    """The labels in their own order or, if they have none, in label order."""
    return sorted(labels, key=label_key) if isinstance(labels, (set, frozenset)) else labels


def _in_sentence(value: Any, spec: str = "") -> str:
    """A value in a sentence. With no format given, a float has at most six digits."""
    if isinstance(value, LABEL_SETS):
        value = plain_text(value)
    if not spec and isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.6g}" if abs(float(value)) < 1e5 else f"{float(value):,.0f}"
    return format(value, spec)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Fill in a Markdown template as `str.format` would, so that every value stays text.

    >>> fill("**{item}** is in {share:.0%}", {"item": "<b>", "share": 0.25})
    '**&#60;b&#62;** is in 25%'
    """
    formatter, outline, fillings = Formatter(), "", []
    for literal, field, spec, conversion in formatter.parse(template):
        outline += literal
        if field is None:
            continue
        try:
            value, _ = formatter.get_field(field, (), values)
        except LookupError:
            raise ValueError(
                f"No value was given for {{{field}}}. Write a brace itself as {{{{ or }}}}."
            ) from None
        value = formatter.convert_field(value, conversion)
        text = _in_sentence(value, formatter.vformat(spec or "", (), values))
        fillings.append(text if isinstance(value, Number) else _inert(text))
        outline += _SLOT
    remaining = iter(fillings)
    return re.sub(_SLOT, lambda _: next(remaining), _CODE.sub(_code_as_html, outline))


def _inert(text: str) -> str:
    escaped = _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", text)
    # MathJax reads the finished page, where an entity is a dollar or a backslash again.
    return f'<span class="{NOT_MATHS}">{escaped}</span>' if {"$", "\\"} & set(text) else escaped


def _code_as_html(found: re.Match[str]) -> str:
    """Between backticks an entity would show as typed, so code that holds a value becomes HTML."""
    if _SLOT not in found[0]:
        return found[0]
    if found["span"]:
        return f"<code>{_inert(found['span'])}</code>"
    return f"<pre><code>{html.escape(found['block'])}</code></pre>"
