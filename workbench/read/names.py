"""Finding a column by its name, and what the usual names mean."""

import re
from collections.abc import Sequence
from typing import Any

from workbench.errors import InputError, did_you_mean
from workbench.read.spelling import examples, fold
from workbench.read.values import is_number

_NUMBER = "(id|no|nr|num|number|key|code|ref|reference)"
_BASKET = (
    "(order|invoice|basket|transaction|trans|txn|tx|bill|receipt|ticket|cart|session|sale|visit"
    "|bestellung|rechnung|beleg|commande|facture|pedido)"
)
_ITEM = "(item|product|prod|article|artikel|produit|producto|produkt|sku|upc|ean|barcode|goods)"
_SOLD = "(sold|ordered|purchased|bought|shipped|invoiced)"
_ROLES = {
    "basket": f"{_BASKET}{_NUMBER}?|tid|purchase{_NUMBER}",
    "customer": f"(customer|cust|member|user|client|household|shopper|respondent|participant)"
    f"{_NUMBER}?|id",
    "store": f"(store|shop|branch|till|register|outlet){_NUMBER}?",
    "item": f"{_ITEM}({_NUMBER}|s|name|names|description|desc|title|list|set|s?purchased|s?bought)?"
    "|stockcode|description|lineitem(name|sku)",
    "quantity": f"(sumof|total|net)?(line)?({_BASKET}s?|item|product|{_SOLD})?"
    f"(quantity|quantities|qty|units){_SOLD}?"
    "|menge|anzahl|quantité|quantite|cantidad|quantidade|aantal",
    "count": "items|(n|num|no|noof|numberof|total)(items|products)|(item|product)s?count|count"
    "|basketsize|size|length|n",
    "total": "(grand|sub)?totals?|sum|summary|average|summe|gesamt|all",
    "date": f"({_BASKET}|purchase)?(date|datetime|time|timestamp|day)|datum|fecha",
    "index": r"|index|idx|unnamed\d*|indexlevel\d+|row(id|no|num|number|names?)?",
}
_SLOT = re.compile(rf"({_ITEM}s?|column|col|field|v|x|)(\d+|[a-z])")
_ID_ENDING = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](ID|Id)$")


def find_column(names: Sequence[Any], wanted: Any) -> int:
    """The position of a column, whatever the case and outer spaces of its name."""
    found = matching(names, wanted)
    if not found:
        raise InputError(
            f"No column is called {wanted!r}.{did_you_mean(wanted, names)} "
            f"The columns are {examples(names, 20)}."
        )
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {wanted!r}. Rename all but one.")
    return found[0]


def matching(names: Sequence[Any], wanted: Any) -> list[int]:
    """The positions of the names that match most closely. Inner punctuation counts last."""
    for key in (repr, fold, _letters):
        target = key(wanted)
        if target and (found := [at for at, name in enumerate(names) if key(name) == target]):
            return found
    return []


def has_role(name: Any, *roles: str) -> bool:
    """Whether this is a usual name for a column with one of the roles."""
    if "quantity" in roles and isinstance(name, str):
        name = re.sub(r"\s*[(\[].*[)\]]\s*$", "", name)
    letters = _letters(name)
    return any(re.fullmatch(_ROLES[role], letters) for role in roles)


def with_role(names: Sequence[Any], *roles: str) -> list[Any]:
    return [name for name in names if has_role(name, *roles)]


def is_totals(cells: Sequence[Any]) -> bool:
    """Whether a row's filled cells are a word such as Total, and then only numbers."""
    word, *rest = cells
    return (
        has_role(word, "total") and all(map(is_number, rest)) and bool(rest or fold(word) != "all")
    )


def is_pivot(names: Sequence[Any]) -> bool:
    """Whether these are the names above one of Excel's pivot tables."""
    return fold(next(filter(None, names), "")) == "row labels"


def is_id_name(name: Any) -> bool:
    """Whether a name says that its column identifies something, as `Member_number` does."""
    numbered = re.search(f"{_NUMBER}$", _letters(name)) and has_role(name, "basket", "customer")
    return bool(numbered or _ID_ENDING.search(str(name).strip()))


def slots(names: Sequence[Any]) -> list[int]:
    """The positions of names that only count off a basket's items: `Item 1`, `Item 2` and so on."""
    parts = {at: m for at, name in enumerate(names) if (m := _SLOT.fullmatch(_letters(name)))}
    found = list(parts.values())
    if len(found) < 2 or len({match[1] for match in found}) > 1:
        return []
    steps = {match.groups()[-1].lstrip("0") or "0" for match in found}
    series = [{str(start + n) for n in range(len(found))} for start in (0, 1)]
    lettered = found[0][1] and steps == {chr(ord("a") + n) for n in range(len(found))}
    return list(parts) if lettered or steps in series else []


def _letters(name: Any) -> str:
    return re.sub(r"[\W_]", "", fold(name).replace("#", "no"))
