"""Builds tuples of labels through CPython's stable C interface, with no list in between.

Python objects are handled by their addresses. An address of 0 means that memory ran out.
"""

from llvmlite.ir import FunctionType, IntType, IRBuilder, Value, VoidType
from numba.core import cgutils

from workbench.arrays import Array
from workbench.kernels.jit import inline, object_kernel
from workbench.kernels.machine import Pointer, at, call, operation, prefetch, procedure

PACKED = 20  # A tuple of up to this many labels is made in one call.
_WORD = IntType(64)
_OBJECT = cgutils.voidptr_t


@operation(int)
def _packed_tuple(builder: IRBuilder, length: Value, labels: Value) -> Value:
    signature = FunctionType(_OBJECT, [_WORD], var_arg=True)
    pack = cgutils.get_or_insert_function(builder.module, signature, "PyTuple_Pack")
    members = [builder.load(builder.gep(labels, [_WORD(place)])) for place in range(PACKED)]
    return builder.ptrtoint(builder.call(pack, [length, *members]), _WORD)


@operation(int)
def _blank_tuple(builder: IRBuilder, length: Value) -> Value:
    return builder.ptrtoint(call(builder, "PyTuple_New", _OBJECT, length), _WORD)


@procedure
def _set_item(builder: IRBuilder, target: Value, position: Value, label: Value) -> None:
    target, label = builder.inttoptr(target, _OBJECT), builder.inttoptr(label, _OBJECT)
    call(builder, "Py_IncRef", VoidType(), label)
    call(builder, "PyTuple_SetItem", IntType(32), target, position, label)


@operation(int)
def _into_frozenset(builder: IRBuilder, members: Value) -> Value:
    """A frozenset of a tuple's members. The tuple is released."""
    members = builder.inttoptr(members, _OBJECT)
    frozen = call(builder, "PyFrozenSet_New", _OBJECT, members)
    call(builder, "Py_DecRef", VoidType(), members)
    return builder.ptrtoint(frozen, _WORD)


@procedure
def _store(builder: IRBuilder, cell: Value, made: Value) -> None:
    """Put an object in an object array's cell, and hide it from the cycle collector."""
    cell, made = builder.inttoptr(cell, _OBJECT.as_pointer()), builder.inttoptr(made, _OBJECT)
    replaced = builder.load(cell)
    call(builder, "PyObject_GC_UnTrack", VoidType(), made)
    builder.store(made, cell)
    call(builder, "Py_DecRef", VoidType(), replaced)


@inline
def _tuple_of(codes: Pointer, length: int, labels: Array, scratch: Pointer) -> int:
    if length <= PACKED:
        for position in range(length):
            scratch[position] = labels[codes[position]]
        return _packed_tuple(length, scratch)
    made = _blank_tuple(length)
    if made:
        for position in range(length):
            _set_item(made, position, labels[codes[position]])
    return made


@object_kernel
def fill_tuples(
    indptr: Array,
    items: Array,
    rows: Array,
    labels: Array,
    as_frozensets: bool,
    scratch: Array,
    cells: int,
) -> bool:
    """Put the given rows' tuples in the object array at address `cells`. False: out of memory.

    `labels` holds the labels' addresses; those of absences count back from its end.
    """
    last = len(rows) - 1
    for place in range(len(rows)):
        prefetch(at(indptr, rows[min(place + 16, last)]))
        prefetch(at(items, indptr[rows[min(place + 8, last)]]))
        prefetch(at(items, indptr[rows[min(place + 8, last)] + 1]))
        start, stop = indptr[rows[place]], indptr[rows[place] + 1]
        made = _tuple_of(at(items, start), stop - start, labels, at(scratch, 0))
        if made and as_frozensets:
            made = _into_frozenset(made)
        if not made:
            return False
        _store(cells + 8 * place, made)
    return True
