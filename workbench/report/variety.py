"""Keeps the top of a list from filling up with patterns about one thing."""

from collections import Counter
from collections.abc import Hashable, Iterable

import pandas as pd

from workbench.report.item_columns import ItemColumns

_USES_OF_A_TOPIC = 2


def varied_first(
    table: pd.DataFrame, patterns: Iterable[Iterable[Hashable]], columns: ItemColumns
) -> pd.DataFrame:
    """The ranked table with its repetitive rows moved to the end.

    A row is repetitive if one of its items, or pairs of columns, is in two rows that lead.
    """
    uses: Counter[Hashable] = Counter()
    leading = []
    repetitive = []
    for row, pattern in enumerate(patterns):
        topics = columns.topics(pattern)
        if all(uses[topic] < _USES_OF_A_TOPIC for topic in topics):
            uses.update(topics)
            leading.append(row)
        else:
            repetitive.append(row)
    return table.iloc[leading + repetitive].reset_index(drop=True)
