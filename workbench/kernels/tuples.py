"""Builds tuples of labels through CPython's stable C interface, with no list in between."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from workbench.arrays import Array
from workbench.kernels.jit import object_kernel
from workbench.kernels.machine import at, call, intrinsic, prefetch

PACKED = 20
_WORD = ir.IntType(64)


@intrinsic
def _pack(context: Any, length: Any, labels: Any) -> Any:
    """The address of a tuple of up to `PACKED` labels, made in one call; 0 if memory ran out."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(cgutils.voidptr_t, [_WORD], var_arg=True)
        pack = cgutils.get_or_insert_function(builder.module, kind, "PyTuple_Pack")
        labels = [builder.load(builder.gep(args[1], [_WORD(place)])) for place in range(PACKED)]
        return builder.ptrtoint(builder.call(pack, [args[0], *labels]), _WORD)

    return types.int64(types.int64, labels), emit


@intrinsic
def _new_tuple(context: Any, length: Any) -> Any:
    """The address of a tuple that is still to be filled; 0 if memory ran out."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(call(builder, "PyTuple_New", cgutils.voidptr_t, args[0]), _WORD)

    return types.int64(types.int64), emit


@intrinsic
def _set_item(context: Any, owner: Any, position: Any, label: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        owner, label = (builder.inttoptr(args[i], cgutils.voidptr_t) for i in (0, 2))
        call(builder, "Py_IncRef", ir.VoidType(), label)
        call(builder, "PyTuple_SetItem", ir.IntType(32), owner, args[1], label)

    return types.void(types.int64, types.int64, types.int64), emit


@intrinsic
def _store(context: Any, cell: Any, owner: Any) -> Any:
    """Put a tuple in an object array's cell, out of the cycle collector's sight."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cell = builder.inttoptr(args[0], cgutils.voidptr_t.as_pointer())
        owner, replaced = builder.inttoptr(args[1], cgutils.voidptr_t), builder.load(cell)
        call(builder, "PyObject_GC_UnTrack", ir.VoidType(), owner)
        builder.store(owner, cell)
        call(builder, "Py_DecRef", ir.VoidType(), replaced)

    return types.void(types.int64, types.int64), emit


@object_kernel
def fill_tuples(
    indptr: Array, items: Array, rows: Array, labels: Array, scratch: Array, cells: int
) -> bool:
    """Put the given rows' tuples in the object array at address `cells`. False: out of memory.

    `labels` holds the labels' addresses; those of absences count back from its end.
    """
    last = len(rows) - 1
    for place in range(len(rows)):
        prefetch(at(indptr, rows[min(place + 8, last)]))
        prefetch(at(items, indptr[rows[min(place + 4, last)]]))
        start, stop = indptr[rows[place]], indptr[rows[place] + 1]
        length, codes = stop - start, at(items, start)
        if length <= PACKED:
            for position in range(length):
                at(scratch, 0)[position] = labels[codes[position]]
            owner = _pack(length, at(scratch, 0))
        else:
            owner = _new_tuple(length)
            for position in range(length * (owner != 0)):
                _set_item(owner, position, labels[codes[position]])
        if not owner:
            return False
        _store(cells + 8 * place, owner)
    return True
