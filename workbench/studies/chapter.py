"""The example in Zaki and Meira's chapter, and what the chapter reports of it."""

from workbench.measures.derivation import itemset_name
from workbench.results import Itemsets

AUTHORS = "Zaki and Meira"
BASKETS = "ABDE BCE ABDE ABCE ABCDE BCD"
MIN_COUNT = 3
WORKED = ["A", "AB", "ABDE"]
REPORTED = {
    "frequent": "19 in number",
    "closed": "B, BC, BD, BE, ABE, BCE, ABDE",
    "maximal": "BCE, ABDE",
    "non-derivable": "A[0, 6], B[0, 6], C[0, 6], D[0, 6], E[0, 6], "
    "AD[2, 4], AE[3, 4], CE[3, 4], DE[3, 4]",
}


def written(found: Itemsets) -> str:
    """A result as the chapter lists it: shortest first, with bounds if it has them."""
    rows = found.to_frame().to_dict("records")
    rows.sort(key=lambda row: (len(row["itemset"]), row["itemset"]))
    bounds = "[{lower}, {upper}]" if "lower" in found.columns else ""
    return ", ".join(itemset_name(row["itemset"]) + bounds.format(**row) for row in rows)
