"""What the explorer shows for its settings: the patterns in order, and the call that gives them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from workbench.errors import TooManyPatterns
from workbench.mine import Family
from workbench.results import Result
from workbench.results.display import size_text, summary_lines
from workbench.transactions import Transactions

_LIMIT = 100_000
_KEPT_OF_TOO_MANY = 2_000
_TOO_MANY = f"More than {_LIMIT:,} patterns; a higher least count or fewer items would list all."

Arguments = Mapping[str, object]


class Request(NamedTuple):
    family: Family[Result]
    arguments: Arguments
    order: str


class Answer(NamedTuple):
    result: Result
    summary: str
    call: str


def answer(db: Transactions, request: Request) -> Answer:
    """All the patterns or, if they are too many, the best of them."""
    arguments = request.arguments
    sentences = []
    try:
        found, arguments = _mine(db, request, arguments)
    except TooManyPatterns:
        if "top" not in request.family.arguments:
            raise
        found, arguments = _mine(db, request, {**arguments, "top": _KEPT_OF_TOO_MANY})
        sentences.append(_TOO_MANY)
    sentences.append(_describe(found, request.order, is_cut="top" in arguments))
    sentences += [f"{line.capitalize()}." for line in summary_lines(found)]
    given = "".join(f", {name}={value!r}" for name, value in arguments.items())
    call = f"wb.{request.family.name}(db{given})"
    if found.origin.ranked_by != request.order:
        found = found.sort(request.order)
        call += f".sort({request.order!r})"
    return Answer(found, " ".join(sentences), call)


def _mine(db: Transactions, request: Request, arguments: Arguments) -> tuple[Result, Arguments]:
    """A result, and the arguments that gave it. If it can, `top` picks by the chosen measure."""
    family = request.family
    limit = {"limit": _LIMIT} if "limit" in family.arguments else {}
    if "top" in arguments and "by" in family.arguments and request.order != family.ranked_by:
        ranking = {**arguments, "by": request.order}
        with suppress(ValueError):  # It takes no such measure, or has too many patterns to rank.
            return family.miner(db, **ranking, **limit), ranking
    return family.miner(db, **arguments, **limit), arguments


def _describe(found: Result, order: str, is_cut: bool) -> str:
    if found.why_empty:
        return found.why_empty
    if not is_cut:
        return f"{size_text(found)}."
    picked_by = found.origin.ranked_by
    if picked_by == order:
        return f"The best {size_text(found)} by {order}."
    which = "commonest" if picked_by == "count" else f"best by {picked_by}"
    return (
        f"These {size_text(found)} are the {which}, and were then sorted by {order}. "
        f"Others may have a better {order}."
    )
