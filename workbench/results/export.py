"""Results in the forms that other tools read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from workbench.files import replacing
from workbench.labels import label_text
from workbench.measures import measure

if TYPE_CHECKING:
    import pandas as pd

    from workbench.patterns import Patterns

_MLXTEND_MEASURES = (
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
)
_SPMF_TAGS = {"count": "SUP", "confidence": "CONF", "lift": "LIFT"}


def to_frame(result: Patterns) -> pd.DataFrame:
    import pandas as pd

    columns = {}
    for name, sets in result.sides.items():
        tuples = sets.to_tuples(result.catalogue.labels)
        columns[name] = pd.Series(tuples, dtype=object, copy=False)
    for name, values in result.numbers().items():
        wide = np.int64 if values.dtype.kind == "i" else values.dtype
        # A read-only array is the result's own, and editing the frame must leave that as it was.
        columns[name] = values.astype(wide, copy=not values.flags.writeable)
    return pd.DataFrame(columns, copy=False)


def to_mlxtend(result: Patterns) -> pd.DataFrame:
    """The frame that mlxtend's `apriori` gives or, for rules, its `association_rules`."""
    import pandas as pd

    def frozen(side: str) -> pd.Series:
        sets = result.sides[side].to_tuples(result.catalogue.labels, as_frozensets=True)
        return pd.Series(sets, dtype=object, copy=False)

    _require_counts(result)
    if "itemset" in result.sides:
        return pd.DataFrame({"support": result.numbers()["support"], "itemsets": frozen("itemset")})
    sides = {"antecedents": frozen("antecedent"), "consequents": frozen("consequent")}
    return pd.DataFrame(sides | {name: measure(result, name) for name in _MLXTEND_MEASURES})


def to_spmf(result: Patterns, path: str | os.PathLike[str] | None = None) -> str | None:
    """The lines that SPMF writes, such as `1 3 #SUP: 4`: as text, or into the file `path`.

    SPMF's items are numbers. Other labels are numbered, and named in `@ITEM=` lines at the top.
    """
    _require_counts(result)
    if path is None:
        return b"".join(_spmf_blocks(result)).decode()
    with replacing(path) as file:
        file.writelines(_spmf_blocks(result))
    return None


def _spmf_blocks(result: Patterns) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.compute as pc

    from workbench.results.store_columns import (
        Spelling,
        batches,
        concatenated,
        number_column,
        text_column,
    )

    spelling = Spelling(result, label_text)
    if not all(re.fullmatch("0|[1-9][0-9]{0,8}", name) for name in spelling.names):
        labels = result.catalogue.decode(spelling.codes)
        # An item has one number in every result from its data; absences follow the items.
        n_codes = 2 * result.catalogue.n_items
        numbers = {
            label: str(code % n_codes + 1)
            for label, code in zip(labels, spelling.codes, strict=True)
        }
        yield b"@CONVERTED_FROM_TEXT\n"
        for label, name in zip(labels, Spelling(result, str).names, strict=True):
            yield f"@ITEM={numbers[label]}={' '.join(name.splitlines())}\n".encode()
        spelling = Spelling(result, numbers.__getitem__)
    is_rules, values = "itemset" not in result.sides, result.numbers()
    sides = ["antecedent", "consequent"] if is_rules else ["itemset"]
    for rows in batches(len(result)):
        parts = []
        for side in sides:
            parts += [" ==> ", spelling.joined(result.sides[side], rows, " ")]
        for name in _SPMF_TAGS if is_rules else ["count"]:
            parts += [f" #{_SPMF_TAGS[name]}: ", number_column(values[name][rows])]
        lines = concatenated(*parts[1:], "\n")
        block = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        yield pc.binary_join(block, text_column([""])[0])[0].as_buffer()


def _require_counts(result: Patterns) -> None:
    if "count" not in result.columns:
        raise ValueError("This format needs counts, and verify=False counts nothing. Leave it out.")
