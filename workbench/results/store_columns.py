"""A result's flat arrays as Arrow columns, and back.

Arrays are built from buffers, because `pyarrow.array` imports pandas and `workbench mine` must not.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Array, offsets
from workbench.labels import Label
from workbench.patterns import Patterns, Sets

_BATCH_ROWS = 1 << 18


class Spelling:
    """A distinct name for each item, present or absent, that a result mentions."""

    def __init__(self, result: Patterns, write: Callable[[Label], str]) -> None:
        # An absence's code is negative, so it indexes the second half from the end.
        n_items = result.catalogue.n_items
        used = np.zeros(2 * n_items, np.bool_)
        for sets in result.sides.values():
            used[sets.items] = True
        self._place = (np.cumsum(used) - 1).astype(np.int32)
        self.codes: list[int] = np.r_[0:n_items, -n_items:0][used].tolist()
        self.names = _distinct(list(map(write, result.catalogue.decode(self.codes))))
        self._arrow_names = text_column(self.names)

    def lists(self, sets: Sets, rows: slice) -> pa.Array:
        """Some rows of `sets`, as lists of dictionary-encoded names."""
        indptr = sets.indptr[rows.start : rows.stop + 1]
        places = number_column(self._place[sets.items[indptr[0] : indptr[-1]]])
        names = pa.DictionaryArray.from_arrays(places, self._arrow_names, safe=False)
        return pa.LargeListArray.from_arrays(number_column(indptr - indptr[0]), names)

    def joined(self, sets: Sets, rows: slice, separator: str) -> pa.Array:
        """Some rows of `sets`, each as one text."""
        lists = self.lists(sets, rows).cast(pa.large_list(pa.large_string()))
        return pc.binary_join(lists, text_column([separator])[0])


def _distinct(names: Sequence[str]) -> list[str]:
    """Labels that read alike, such as 7 and "7", are told apart by a number: `7` and `7 #2`."""
    taken, seen, distinct = set(names), set(), []
    for name in names:
        unique, number = name, 1
        while name in seen and unique in taken:
            number += 1
            unique = f"{name} #{number}"
        seen.add(name)
        taken.add(unique)
        distinct.append(unique)
    return distinct


def batches(n_rows: int) -> Iterator[slice]:
    """Slices that cover the rows. There is one even for no rows."""
    for start in range(0, max(n_rows, 1), _BATCH_ROWS):
        yield slice(start, min(start + _BATCH_ROWS, n_rows))


def number_column(values: Array) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def text_column(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = offsets(np.array(list(map(len, encoded)), np.int64))
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def concatenated(*parts: str | pa.Array) -> pa.Array:
    """Fixed texts and columns, put end to end in each row."""
    texts = [
        text_column([part])[0] if isinstance(part, str) else part.cast(pa.large_string())
        for part in (*parts, "")
    ]
    return pc.binary_join_element_wise(*texts)


def to_sets(chunks: Sequence[pa.Array], names: Sequence[str], codes: Array) -> Sets:
    """Sets from Arrow lists of names. A name that is not among `names` raises ArrowInvalid."""
    known, parts = text_column(names), []
    for lists in chunks:
        encoded = lists.flatten().dictionary_encode()
        places = pc.index_in(encoded.dictionary, known).take(encoded.indices).to_numpy()
        parts.append(Sets(offsets(lists.value_lengths().to_numpy()), codes[places]))
    return Sets.concatenate(parts)
