"""Finding a column by its name, and the usual names of columns, which may pick their roles."""

import re
from collections.abc import Sequence

from workbench.load_options import Name, Options
from workbench.read.values import fold

_NUMBER = (
    "(id|no|nr|num|number|nummer|n[uú]mero|key|code|kode|kodu|c[oó]digo|ref|reference"
    "|номер|号|编号|番号|번호)"
)
_BASKET = (
    "(order|invoice|basket|transaction|trans|txn|tx|bill|receipt|ticket|cart|session|sale|visit"
    "|bestellung|rechnung|beleg|commande|facture|pedido|fac?tura|transacci[oó]n|transa[cç][aã]o"
    "|ordine|transaksi|faktur|sipari[sş]|заказа?|чека?|订单|交易|注文|주문)"
)
_ITEM = (
    "(item|product|prod|article|artikel|art[ií]culo|articolo|produit|produc?to|prodotto|produkt?"
    "|barang|[uü]r[uü]n|товар|商品|产品|상품|sku|upc|ean|barcode|goods)"
)
_SOLD = "(sold|ordered|purchased|bought|shipped|invoiced)"
_ROLES = {
    "basket": f"{_BASKET}{_NUMBER}?|{_NUMBER}{_BASKET}|tid|purchase{_NUMBER}",
    "customer": "(customer|cust|member|user|client|household|shopper|respondent|participant)"
    f"{_NUMBER}?",
    "id": r"id|index|idx|unnamed\d*|row(id|no|num|number|names?)?",
    "store": f"(store|shop|branch|till|register|outlet){_NUMBER}?",
    "item": f"({_NUMBER}|nama|nom|nombre|nome)?{_ITEM}"
    f"({_NUMBER}|s|names?|description|desc|title|list|set|s?purchased|s?bought|ad[iı]|名称?|명)?"
    "|stockcode|description|lineitem(name|sku)",
    "quantity": f"(sumof|total|net)?(line)?({_BASKET}s?|item|product|{_SOLD})?"
    f"(quantity|quantities|qty|units){_SOLD}?"
    "|menge|anzahl|quantité|quantite|cantidad|quantidade|aantal",
    "price": "(unit|item|product|sale|selling)?price(each|perunit)?|(einzel)?preis|prix|precio",
    "weight": "freq|frequency",
    "date": f"({_BASKET}|purchase)?(date|datetime|time|timestamp|day)|datum|fecha",
}
_SLOT = re.compile(rf"({_ITEM}s?|column|col|field|v|x|)(\d+)")
_ID_ENDING = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](ID|Id)$")


def matching(names: Sequence[Name], wanted: Name) -> list[int]:
    """The positions of the names that match most closely. Case counts first, then punctuation."""
    for key in (repr, fold, _letters):
        target = key(wanted)
        if target and (found := [at for at, name in enumerate(names) if key(name) == target]):
            return found
    return []


def has_role(name: Name, *roles: str) -> bool:
    """Whether this is a usual name for a column with one of the roles. A unit may follow it."""
    letters = _letters(re.sub(r"(?<=.)[(\[].*[)\]]$", "", fold(name)))
    return any(re.fullmatch(_ROLES[role], letters) for role in roles)


def with_role(names: Sequence[Name], *roles: str) -> list[Name]:
    return [name for name in names if has_role(name, *roles)]


def is_id_name(name: Name) -> bool:
    """Whether a name says that its column identifies something, as `Member_number` does."""
    return has_role(name, "id", "basket", "customer") or bool(_ID_ENDING.search(str(name)))


def slots(names: Sequence[Name]) -> list[Name]:
    """The names that only count off a basket's items: `Item 1`, `Item 2` and so on."""
    parts = {name: match for name in names if (match := _SLOT.fullmatch(_letters(name)))}
    steps = sorted(int(match.groups()[-1]) for match in parts.values())
    is_series = steps[:1] in ([0], [1]) and steps == list(range(steps[0], steps[0] + len(steps)))
    is_alike = len({match[1] for match in parts.values()}) == 1
    return list(parts) if is_series and is_alike and len(parts) > 1 else []


def holds_names(row: Sequence[Name], options: Options) -> bool:
    """Whether a row holds all the columns asked for, or the usual names of a basket and an item."""
    if wanted := options.named_columns:
        return all(matching(row, name) for name in wanted)
    return bool(with_role(row, "item") and with_role(row, "basket", "customer", "id"))


def needed_columns(names: Sequence[Name], options: Options) -> list[int]:
    """The positions of the columns worth parsing: all, unless the basket and item are named."""
    found = [matching(names, name) for name in options.named_columns]
    if len(options.given("basket", "item")) < 2 or options.keep is True or not all(found):
        return list(range(len(names)))
    usual = [at for at, name in enumerate(names) if has_role(name, "quantity", "price")]
    return sorted(set(usual).union(*found) if options.join is None else range(len(names)))


def _letters(name: Name) -> str:
    return re.sub(r"[\W_]", "", fold(name).replace("#", "no"))


def counts_up(cells: Sequence[object]) -> bool:
    """Whether the cells count upwards in ones, as 7, 8, 9 or T1, T2, T3 do."""
    start = re.fullmatch(r"(\D*)(\d{1,18})", fold(cells[0]))
    return start is not None and all(
        fold(cell) == start[1] + str(n).zfill(len(start[2]))
        for n, cell in enumerate(cells, int(start[2]))
    )
