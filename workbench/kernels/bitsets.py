"""The vertical layout of a database: for each item, the baskets that hold it."""

from typing import NamedTuple

from llvmlite.ir import IntType, IRBuilder, Value, VectorType
from numba.core import cgutils

from workbench.arrays import Array
from workbench.kernels.jit import inline, kernel, step
from workbench.kernels.machine import LANES, Pointer, at, lowest_bit, operation, procedure

_WORD = IntType(64)
_VECTOR = VectorType(_WORD, LANES)


class Vertical(NamedTuple):
    """Item i's tid-list is `baskets[starts[i]:starts[i + 1]]`, in rising order.

    The commoner items have a bitset too, `bits[row_of[i]]`. For the others `row_of` is -1.
    """

    starts: Array
    baskets: Array
    row_of: Array
    bits: Array


@kernel
def fill_bitsets(starts: Array, baskets: Array, items: Array, bits: Array) -> None:
    """Make each row of `bits` the bitset of one of `items`, from their tid-lists."""
    width = bits.shape[1]
    for row in range(len(items)):
        first, stop = starts[items[row]], starts[items[row] + 1]
        _fill(at(baskets, first), stop - first, width, at(bits, row * width))


@step
def bitset_of(vertical: Vertical, item: int, scratch: Pointer) -> Pointer:
    """The item's own bitset or, if it has none, one made in `scratch`."""
    width = vertical.bits.shape[1]
    if vertical.row_of[item] >= 0:
        return at(vertical.bits, vertical.row_of[item] * width)
    first, stop = vertical.starts[item], vertical.starts[item + 1]
    _fill(at(vertical.baskets, first), stop - first, width, scratch)
    return scratch


@step
def list_bits(bitset: Pointer, width: int, positions: Pointer) -> int:
    """Write the positions of the set bits, and return their number."""
    size = 0
    for place in range(width):
        word = bitset[place]
        while word:
            positions[size] = 64 * place + lowest_bit(word)
            size += 1
            word &= word - 1
    return size


@inline
def _fill(baskets: Pointer, n_baskets: int, width: int, bitset: Pointer) -> None:
    for place in range(width):
        bitset[place] = 0
    for place in range(n_baskets):
        basket = baskets[place]
        bitset[basket >> 6] |= 1 << (basket & 63)


@procedure
def toggle(builder: IRBuilder, target: Value, other: Value) -> None:
    """Flip the bits of one vector that another has set."""
    places = [builder.bitcast(words, _VECTOR.as_pointer()) for words in (target, other)]
    flipped = builder.xor(*(builder.load(place, align=8) for place in places))
    builder.store(flipped, places[0], align=8)


@operation(bool)
def intersect_vectors(
    builder: IRBuilder, out: Value, vectors: Value, rows: Value, n_rows: Value
) -> Value:
    """Store the bits that the given rows of `vectors` share. Returns whether there is any."""
    vectors = builder.bitcast(vectors, _VECTOR.as_pointer())
    shared = cgutils.alloca_once_value(builder, _VECTOR([-1] * LANES))
    with cgutils.for_range(builder, n_rows) as loop:
        row = builder.load(builder.gep(rows, [loop.index]))
        vector = builder.load(builder.gep(vectors, [row]), align=8)
        builder.store(builder.and_(builder.load(shared), vector), shared)
    builder.store(builder.load(shared), builder.bitcast(out, _VECTOR.as_pointer()), align=8)
    filled = builder.icmp_unsigned("!=", builder.load(shared), _VECTOR(None))
    return builder.icmp_unsigned("!=", builder.bitcast(filled, IntType(LANES)), IntType(LANES)(0))
