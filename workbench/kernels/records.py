"""Records of numbers that Python and kernels share, declared as classes with annotations."""

from functools import cache
from typing import cast, get_type_hints

import numpy as np

from workbench.arrays import Array


def new_records[Fields](fields: type[Fields], size: int = 1) -> tuple[Array, Fields]:
    """An array of zeroed records for a kernel, and a view of its first record for Python."""
    records = np.zeros(size, _dtype(cast(type, fields)))
    return records, cast(Fields, records.view(np.recarray)[0])


@cache
def _dtype(fields: type) -> np.dtype:
    return np.dtype(list(get_type_hints(fields).items()))
