"""Processor operations that Numba has no name for.

They are written in LLVM's portable terms, so each becomes one vector instruction where the
processor has it, and a correct longer sequence where it does not. Bit words are int64, because
Numba turns a mix of signed and unsigned integers into floats.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from workbench.arrays import Array
from workbench.kernels.jit import inline

intrinsic: Any = _intrinsic
Pointer = Any
LANES = 8  # Words in a vector. A bitset is one word wide, or a whole number of vectors.
BLOCK = 16  # Ints that the block operations take at once.
LOW_HALF = 0xFFFFFFFF  # Keys pack two numbers into a word, to be sorted as one.

_WORD, _INT = ir.IntType(64), ir.IntType(32)


def aligned_words(size: int) -> Array:
    """Uninitialised words that start on a cache line, so that no vector straddles two."""
    words = np.empty(size + LANES, np.int64)
    start = -words.ctypes.data // 8 % LANES
    return words[start : start + size]


def call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    """Emit a call of a function that LLVM or the running process provides."""
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _broadcast(builder: Any, value: Any, n_lanes: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, n_lanes)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, n_lanes)(None))


@intrinsic
def at(context: Any, memory: Any, offset: Any) -> Any:
    """A pointer to `memory[offset]`. Indexing it skips Numba's test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        base = args[0]
        if isinstance(memory, types.Array):
            base = context.make_array(memory)(context, builder, base).data
        return builder.gep(base, [args[1]])

    return types.CPointer(memory.dtype)(memory, types.int64), emit


@intrinsic
def ints_at(context: Any, address: Any) -> Any:
    """A pointer to the int32 array at an address. It lets one kernel read any number of arrays."""
    pointer = types.CPointer(types.int32)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(pointer))

    return pointer(types.int64), emit


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), emit


@intrinsic
def prefetch(context: Any, pointer: Any) -> Any:
    """Start fetching memory that will be read soon. Any address is safe."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(args[0], cgutils.voidptr_t)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(pointer), emit


@intrinsic
def claim(context: Any, counter: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and return what it held."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", *args, "monotonic")

    return types.int64(counter, types.int64), emit


@intrinsic
def intersect(context: Any, out: Any, a: Any, b: Any, flip: Any, shifts: Any, width: Any) -> Any:
    """Store `a & (b ^ flip)`, over a whole number of vectors, and count its bits.

    A bit of word w counts `2 ** shifts[w]` times, or once if `shifts` is None.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_WORD, LANES)
        out, a, b, flip, shift_words, width = args
        flips = _broadcast(builder, flip, LANES)
        totals = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(LANES)) as (word, _):

            def place(words: Any) -> Any:
                return builder.bitcast(builder.gep(words, [word]), vector.as_pointer())

            other = builder.xor(builder.load(place(b), align=8), flips)
            both = builder.and_(builder.load(place(a), align=8), other)
            builder.store(both, place(out), align=8)
            counts = call(builder, f"llvm.ctpop.v{LANES}i64", vector, both)
            if shifts != types.none:
                counts = builder.shl(counts, builder.load(place(shift_words), align=8))
            builder.store(builder.add(builder.load(totals), counts), totals)
        return call(builder, f"llvm.vector.reduce.add.v{LANES}i64", _WORD, builder.load(totals))

    return types.int64(out, a, b, types.int64, shifts, types.int64), emit


@intrinsic
def covers(context: Any, a: Any, b: Any) -> Any:
    """Whether the vector at `a` has every bit of the one at `b`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_WORD, LANES)
        a, b = (builder.load(builder.bitcast(arg, vector.as_pointer()), align=8) for arg in args)
        misses = builder.icmp_unsigned("!=", builder.and_(a, b), b)
        lanes = ir.IntType(LANES)
        return builder.icmp_unsigned("==", builder.bitcast(misses, lanes), lanes(0))

    return types.boolean(a, b), emit


@intrinsic
def transpose(context: Any, block: Any) -> Any:
    """Transpose the 64 by 64 bits at `block`, by swapping ever smaller off-diagonal squares."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, rows = ir.VectorType(_WORD, 64), range(64)
        place = builder.bitcast(args[0], vector.as_pointer())
        bits = builder.load(place, align=8)
        for side in (32, 16, 8, 4, 2, 1):
            low = sum(1 << bit for bit in rows if not bit & side)
            stays = vector([~low if row & side else low for row in rows])
            partner = [row ^ side if row & side else 64 + (row ^ side) for row in rows]
            moved = builder.shuffle_vector(
                builder.lshr(bits, vector([side] * 64)),
                builder.shl(bits, vector([side] * 64)),
                ir.VectorType(_INT, 64)(partner),
            )
            swapped = builder.and_(builder.xor(bits, moved), stays)
            bits = builder.xor(moved, swapped)
        builder.store(bits, place, align=8)

    return types.void(block), emit


def _block_operation(combine: Any) -> Any:
    """An operation that replaces one block of int32 with its combination with another."""

    @intrinsic
    def operation(context: Any, target: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            places = [builder.bitcast(arg, ir.VectorType(_INT, BLOCK).as_pointer()) for arg in args]
            blocks = [builder.load(place, align=4) for place in places]
            builder.store(combine(builder, *blocks), places[0], align=4)

        return types.void(target, other), emit

    return operation


@intrinsic
def fill_block(context: Any, target: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _broadcast(builder, builder.trunc(args[1], _INT), BLOCK)
        builder.store(block, builder.bitcast(args[0], block.type.as_pointer()), align=4)

    return types.void(target, types.int64), emit


copy_block = _block_operation(lambda builder, a, b: b)
subtract_block = _block_operation(lambda builder, a, b: builder.sub(a, b))
minimum_block = _block_operation(
    lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b)
)


@inline
def whole_vectors(n_words: int) -> int:
    return (n_words + LANES - 1) & -LANES


@inline
def mix(word: int) -> int:
    """Scramble a word, so that any of its bits can index a hash table."""
    word = (word ^ (word >> 32 & LOW_HALF)) * 0x2545F4914F6CDD1D
    return word ^ (word >> 32 & LOW_HALF)
