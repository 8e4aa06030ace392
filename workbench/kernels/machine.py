"""Processor operations that Numba has no name for.

They are written in LLVM's portable terms, so each becomes one vector instruction where the
processor has it, and a correct longer sequence where it does not. Bit words are int64, because
Numba turns a mix of signed and unsigned integers into floats.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Protocol, cast

import numpy as np
from llvmlite.ir import FunctionType, IntType, IRBuilder, Type, Value, VectorType, VoidType
from numba import extending
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature

from workbench.arrays import Array
from workbench.kernels.jit import inline

LANES = 8  # Words in a vector. A bitset is one word wide, or a whole number of vectors.
BLOCK = 16  # Ints that the block operations take at once.
LOW_HALF = 0xFFFFFFFF  # Keys pack two numbers into a word, to be sorted as one.

_WORD, _INT = IntType(64), IntType(32)
_VECTOR, _BLOCK = VectorType(_WORD, LANES), VectorType(_INT, BLOCK)

Emitter = Callable[..., Value | None]
TypedCall = tuple[Signature, Emitter]


class Pointer(Protocol):
    """A place in an array, from `at`. Any index is allowed, and a negative one points before it."""

    def __getitem__(self, index: int, /) -> int: ...

    def __setitem__(self, index: int, value: float, /) -> None: ...


def aligned_words(size: int) -> Array:
    """Uninitialised words that start on a cache line, so that no vector straddles two."""
    words = np.empty(size + LANES, np.int64)
    start = -words.ctypes.data // 8 % LANES
    return words[start : start + size]


def intrinsic(type_call: Callable[..., TypedCall]) -> Callable[..., Any]:
    """Numba's decorator, for an operation whose type depends on those of its arguments."""
    return cast(Callable[..., object], extending.intrinsic(type_call))


def operation[Returned](returns: type[Returned]) -> Callable[[Emitter], Callable[..., Returned]]:
    """Make an operation of a function that takes LLVM's builder and then the arguments' values.

    Whole numbers arrive as 64-bit words, and None as None. Kernels call it without the builder.
    """
    return_type = extending.as_numba_type(returns)

    def decorate(emit: Emitter) -> Callable[..., Returned]:
        def lower(
            target: BaseContext, builder: IRBuilder, signature: Signature, values: Sequence[Value]
        ) -> Value | None:
            pairs = zip(signature.args, values, strict=True)
            return emit(builder, *(None if kind == types.none else value for kind, value in pairs))

        @wraps(emit)
        def type_call(context: Context, *args: types.Type) -> TypedCall:
            widened = [types.int64 if isinstance(arg, types.Integer) else arg for arg in args]
            return return_type(*widened), lower

        return intrinsic(type_call)

    return decorate


procedure = operation(type(None))


def call(builder: IRBuilder, name: str, returns: Type, *args: Value) -> Value:
    """Emit a call of a function that LLVM or the running process provides."""
    signature = FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _broadcast(builder: IRBuilder, value: Value, n_lanes: int) -> Value:
    vector = builder.insert_element(VectorType(value.type, n_lanes)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, VectorType(_INT, n_lanes)(None))


def _load(builder: IRBuilder, pointer: Value, vector: VectorType) -> Value:
    place = builder.bitcast(pointer, vector.as_pointer())
    return builder.load(place, align=vector.element.width // 8)


def _store(builder: IRBuilder, pointer: Value, value: Value) -> None:
    place = builder.bitcast(pointer, value.type.as_pointer())
    builder.store(value, place, align=value.type.element.width // 8)


@intrinsic
def at(context: Context, memory: types.Array | types.CPointer, offset: types.Type) -> TypedCall:
    """A pointer to `memory[offset]`. Indexing it skips Numba's test for negative indices."""

    def emit(target: BaseContext, builder: IRBuilder, _: Signature, args: Sequence[Value]) -> Value:
        base = args[0]
        if isinstance(memory, types.Array):
            base = target.make_array(memory)(target, builder, base).data
        return builder.gep(base, [args[1]])

    return types.CPointer(memory.dtype)(memory, types.int64), emit


@intrinsic
def ints_at(context: Context, address: types.Type) -> TypedCall:
    """A pointer to the int32 array at an address. It lets one kernel read any number of arrays."""

    def emit(target: BaseContext, builder: IRBuilder, _: Signature, args: Sequence[Value]) -> Value:
        return builder.inttoptr(args[0], _INT.as_pointer())

    return types.CPointer(types.int32)(types.int64), emit


@operation(int)
def popcount(builder: IRBuilder, word: Value) -> Value:
    return builder.ctpop(word)


@operation(int)
def lowest_bit(builder: IRBuilder, word: Value) -> Value:
    """The position of the lowest set bit."""
    return builder.cttz(word, IntType(1)(0))


@procedure
def prefetch(builder: IRBuilder, pointer: Value) -> None:
    """Start fetching memory that will be read soon. Any address is safe."""
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", VoidType(), address, _INT(0), _INT(3), _INT(1))


@operation(int)
def claim(builder: IRBuilder, counter: Value, amount: Value) -> Value:
    """Add to a counter that threads share, and return what it held."""
    return builder.atomic_rmw("add", counter, amount, "monotonic")


@operation(int)
def intersect(
    builder: IRBuilder, out: Value, a: Value, b: Value, flip: Value, shifts: Value, width: Value
) -> Value:
    """Store `a & (b ^ flip)`, over a whole number of vectors, and count its bits.

    A bit of word w counts `2 ** shifts[w]` times, or once if `shifts` is None. If `out` is None,
    the bits are only counted.
    """
    flips = _broadcast(builder, flip, LANES)
    totals = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(LANES)) as (word, _):

        def load(words: Value) -> Value:
            return _load(builder, builder.gep(words, [word]), _VECTOR)

        both = builder.and_(load(a), builder.xor(load(b), flips))
        if out is not None:
            _store(builder, builder.gep(out, [word]), both)
        counts = call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, both)
        if shifts is not None:
            counts = builder.shl(counts, load(shifts))
        builder.store(builder.add(builder.load(totals), counts), totals)
    return call(builder, f"llvm.vector.reduce.add.v{LANES}i64", _WORD, builder.load(totals))


@operation(bool)
def covers(builder: IRBuilder, a: Value, b: Value) -> Value:
    """Whether the vector at `a` has every bit of the one at `b`."""
    wanted = _load(builder, b, _VECTOR)
    misses = builder.icmp_unsigned("!=", builder.and_(_load(builder, a, _VECTOR), wanted), wanted)
    lanes = IntType(LANES)
    return builder.icmp_unsigned("==", builder.bitcast(misses, lanes), lanes(0))


@procedure
def transpose(builder: IRBuilder, block: Value) -> None:
    """Transpose the 64 by 64 bits at `block`, by swapping ever smaller off-diagonal squares."""
    vector, rows = VectorType(_WORD, 64), range(64)
    bits = _load(builder, block, vector)
    for side in (32, 16, 8, 4, 2, 1):
        low = sum(1 << bit for bit in rows if not bit & side)
        stays = vector([~low if row & side else low for row in rows])
        partner = [row ^ side if row & side else 64 + (row ^ side) for row in rows]
        moved = builder.shuffle_vector(
            builder.lshr(bits, vector([side] * 64)),
            builder.shl(bits, vector([side] * 64)),
            VectorType(_INT, 64)(partner),
        )
        swapped = builder.and_(builder.xor(bits, moved), stays)
        bits = builder.xor(moved, swapped)
    _store(builder, block, bits)


@procedure
def fill_block(builder: IRBuilder, target: Value, value: Value) -> None:
    _store(builder, target, _broadcast(builder, builder.trunc(value, _INT), BLOCK))


@procedure
def copy_block(builder: IRBuilder, target: Value, source: Value) -> None:
    _store(builder, target, _load(builder, source, _BLOCK))


@procedure
def subtract_block(builder: IRBuilder, target: Value, other: Value) -> None:
    a, b = _load(builder, target, _BLOCK), _load(builder, other, _BLOCK)
    _store(builder, target, builder.sub(a, b))


@procedure
def minimum_block(builder: IRBuilder, target: Value, other: Value) -> None:
    a, b = _load(builder, target, _BLOCK), _load(builder, other, _BLOCK)
    _store(builder, target, builder.select(builder.icmp_signed("<", a, b), a, b))


@inline
def whole_vectors(n_words: int) -> int:
    return (n_words + LANES - 1) & -LANES


@inline
def mix(word: int) -> int:
    """Scramble a word, so that any of its bits can index a hash table."""
    word = (word ^ (word >> 32 & LOW_HALF)) * 0x2545F4914F6CDD1D
    return word ^ (word >> 32 & LOW_HALF)
