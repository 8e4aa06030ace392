"""Where a result lists a pattern or, from the definition of its family, why it does not."""

from collections.abc import Sequence

from workbench.labels import Label, as_labels
from workbench.mine import FAMILIES, Family
from workbench.mine.question import Question, Reasons
from workbench.results import Result
from workbench.transactions import Transactions


def verdict(
    db: Transactions, result: Result, sides: Sequence[Sequence[Label]]
) -> tuple[int | None, str | None]:
    """The pattern's row in `result` and None, or None and the reasons for its absence."""
    if (len(sides) == 1) != ("itemset" in result.sides):
        kind = "itemsets, so give no consequent" if len(sides) == 2 else "rules: give a consequent"
        raise ValueError(f"That result holds {kind}.")
    family = FAMILIES.get(result.family)
    mirrors = bool(family and family.mirrors and result.parameters.get("negations"))
    question = Question(db, result, [db.encode(side) for side in sides], mirrors)
    for spelling in [[db.decode(image)] for image in question.images] if mirrors else [sides]:
        if (row := result.position(*spelling)) is not None:
            return row, None
    if result.origin.evaluated:
        return None, "The result's patterns were mined from other baskets, and only counted here."
    if family is None:
        return None, "It is not among the patterns that the result was made from."
    reasons = [*_unmet_constraints(question, family), *family.why_missing(question)]
    return None, " ".join(reasons) or _left_out(question, family)


def _unmet_constraints(q: Question, family: Family[Result]) -> Reasons:
    count = max(map(q.count_of, q.images))
    least = q.result.origin.min_count or family.least_count
    if count < least:
        yield f"It is too rare: its count is {count:,}, and the threshold is {least:,}."
    size = len(q.codes)
    if size < q.setting("min_length", 0):
        yield f"It is shorter than min_length={q.setting('min_length')}."
    if size > q.setting("max_length", size):
        yield f"It is longer than max_length={q.setting('max_length')}."
    if all(list(_unmet_items(q, image)) for image in q.images):
        yield from _unmet_items(q, q.codes)
    if min(q.codes) < 0 and not q.setting("negations"):
        yield "It holds an absence, and the result was mined without negations."


def _unmet_items(q: Question, codes: list[int]) -> Reasons:
    lacking = []
    for item in as_labels(q.setting("include", ())):
        if column := q.db.column_items(item):
            if set(q.db.encode(column)).isdisjoint(codes):
                yield f"It has no item of the column {item}, which include= asks for."
        else:
            lacking += [code for code in q.db.encode([item]) if code not in codes]
    if lacking:
        yield f"It lacks {q.text(lacking)}, which include= asks for."
    if barred := q.items_of("exclude").intersection(codes):
        yield f"It holds {q.text(list(barred))}, which exclude= bars."


def _left_out(q: Question, family: Family[Result]) -> str:
    """For a pattern that meets every threshold and constraint."""
    top = q.setting("top")
    causes = [] if top is None else [f"it ranks outside the top {top:,}"]
    causes += family.other_causes(q)
    if not causes or (top != len(q.result) and not q.result.origin.complete):
        causes.append("it was dropped when rows of the result were selected")
    return f"It meets every threshold and constraint, but {', or '.join(causes)}."
