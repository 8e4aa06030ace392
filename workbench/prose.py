"""Values as a reader sees them: sets of labels, and Markdown in which values stay text."""

import html
import json
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Number, Real
from string import Formatter
from typing import Any

from workbench.labels import Label, Not, label_key

LABEL_SETS = (tuple, list, set, frozenset)
# The classes by which MathJax 3 and MathJax 2 know to leave an element alone.
NOT_MATHS = "mathjax_ignore tex2jax_ignore"

_NEEDS_QUOTES = re.compile(r'[,"{}\x00-\x1f]|^[\s¬]|\s$|^$')
_WRITTEN_LABEL = re.compile(r'(¬?)("(?:[^"\\]|\\.)*"|[^,]+)(?:, |$)')
# Whatever Markdown or HTML could act on. Points and signs within numbers are harmless, and are
# left alone so that a number can stand in a formula.
_ACTIVE = re.compile(r"[!#$&()*+:<=>@\[\\\]^_`{|}~\r\n\t]|[.-](?!\d)|(?<!\d)\.|^ | $")
_CODE = re.compile(r"```\w*\n(?P<block>.*?)```|`(?P<span>[^`]+)`", re.DOTALL)
_SLOT = "\ue000"


def label_set(labels: Iterable[Label]) -> str:
    """Labels between braces. One that could be misread is quoted.

    >>> print(label_set(["tea", "salt, sea", Not("jam"), "¬x"]))
    {tea, "salt, sea", ¬jam, "¬x"}
    """
    if isinstance(labels, set | frozenset):
        labels = sorted(labels, key=label_key)
    return "{" + ", ".join(map(_label, labels)) + "}"


def read_label_set(text: str, label_type: type = str) -> tuple[Label, ...]:
    """The labels that `label_set` wrote.

    >>> read_label_set('{007, "salt, sea", ¬jam}')
    ('007', 'salt, sea', Not('jam'))
    """
    labels = []
    for negated, written in _WRITTEN_LABEL.findall(text[1:-1]):
        label = label_type(json.loads(written) if written.startswith('"') else written)
        labels.append(Not(label) if negated else label)
    return tuple(labels)


def _label(label: Label) -> str:
    if isinstance(label, Not):
        return f"¬{_label(label.item)}"
    text = str(label)
    return json.dumps(text, ensure_ascii=False) if _NEEDS_QUOTES.search(text) else text


def as_text(value: Any, spec: str = "") -> str:
    """A value in a sentence. With no format given, a float has at most six digits."""
    if isinstance(value, LABEL_SETS):
        value = label_set(value)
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
        text = as_text(value, formatter.vformat(spec or "", (), values))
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
