"""Values as a reader sees them: sets of labels, and Markdown in which values stay text."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from inspect import cleandoc
from numbers import Integral, Number, Real
from string import Formatter
from urllib.parse import quote

from workbench.labels import Label, label_key, set_text

LABEL_SETS = (tuple, list, set, frozenset)
# The classes by which MathJax 3 and MathJax 2 know to leave an element alone.
NOT_MATHS = "mathjax_ignore tex2jax_ignore"

# Whatever Markdown or HTML could act on. Points and signs within numbers are harmless, and are
# left alone so that a number can stand in a formula.
_ACTIVE = re.compile(r"[!#$&()*+:<=>@\[\\\]^_`{|}~\r\n\t]|[.-](?!\d)|(?<!\d)\.|^ | $")
_CODE = re.compile(r"```\w*\n(?P<block>.*?)```|`(?P<span>[^`]+)`", re.DOTALL)
_SLOT = "\ue000"


@dataclass(frozen=True)
class Markdown:
    """Text that is already Markdown, and so is not escaped again when it fills a template."""

    text: str


@dataclass(frozen=True)
class Link:
    """A value that leads to the element of the page whose id is `anchor`."""

    value: object
    anchor: str


def markdown(template: str, /, **values: object) -> Markdown:
    """What `say` would show, as a value for another template."""
    return Markdown(fill(cleandoc(template), values))


def plain_text(value: object) -> str:
    """`str`, except that a collection is written as a set of labels."""
    return set_text(in_order(value)) if isinstance(value, LABEL_SETS) else str(value)


def in_order(labels: Iterable[Label]) -> Iterable[Label]:
    """The labels in their own order or, if they have none, in label order."""
    return sorted(labels, key=label_key) if isinstance(labels, (set, frozenset)) else labels


def fill(template: str, values: Mapping[str, object]) -> str:
    """Fill in a Markdown template as `str.format` would, so that every value stays text.

    >>> fill("**{item}** is in {share:.0%}", {"item": "<b>", "share": 0.25})
    '**&#60;b&#62;** is in 25%'
    """
    formatter = Formatter()
    outline = ""
    fillings = []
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
        fillings.append(_as_markdown(value, formatter.vformat(spec or "", (), values)))
        outline += _SLOT
    remaining = iter(fillings)
    return re.sub(_SLOT, lambda _: next(remaining), _CODE.sub(_code_as_html, outline))


def _as_markdown(value: object, spec: str) -> str:
    if isinstance(value, Markdown):
        return value.text
    if isinstance(value, Link):
        return f"[{_as_markdown(value.value, spec)}](#{quote(value.anchor)})"
    if isinstance(value, Number):
        return _number_text(value, spec)
    if isinstance(value, LABEL_SETS):
        value = plain_text(value)
    return _escaped(format(value, spec))


def _number_text(number: Number, spec: str) -> str:
    """With no format given, a float has at most six digits."""
    if spec or isinstance(number, Integral) or not isinstance(number, Real):
        return format(number, spec)
    return format(float(number), ".6g" if abs(float(number)) < 1e5 else ",.0f")


def _escaped(text: str) -> str:
    escaped = _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", text)
    # MathJax reads the finished page, where an entity is a dollar or a backslash again.
    if "$" in text or "\\" in text:
        return f'<span class="{NOT_MATHS}">{escaped}</span>'
    return escaped


def _code_as_html(found: re.Match[str]) -> str:
    """Between backticks an entity would show as typed, so code that holds a value becomes HTML."""
    if _SLOT not in found[0]:
        return found[0]
    if found["span"]:
        return f"<code>{_escaped(found['span'])}</code>"
    return f"<pre><code>{html.escape(found['block'])}</code></pre>"
