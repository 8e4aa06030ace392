"""Numbers the items of a Python list of lists, through CPython's stable C interface.

Objects are passed as their addresses. The kernel keeps the GIL and touches only exact lists,
tuples, ints and strs, so no Python code runs meanwhile and nothing can change under it.
"""

from typing import Any, NamedTuple

from numba import extending, types

from workbench.arrays import Array
from workbench.kernels.jit import inline, object_kernel

_types: Any = types
_intrinsic: Any = extending.intrinsic
_word = _types.intp
_list_size = _types.ExternalFunction("PyList_Size", _word(_word))
_list_item = _types.ExternalFunction("PyList_GetItem", _word(_word, _word))
_tuple_size = _types.ExternalFunction("PyTuple_Size", _word(_word))
_tuple_item = _types.ExternalFunction("PyTuple_GetItem", _word(_word, _word))
_dict_size = _types.ExternalFunction("PyDict_Size", _word(_word))
_dict_item = _types.ExternalFunction("PyDict_GetItem", _word(_word, _word))
_dict_store = _types.ExternalFunction("PyDict_SetItem", _types.intc(_word, _word, _word))
_new_int = _types.ExternalFunction("PyLong_FromSsize_t", _word(_word))
_int_value = _types.ExternalFunction("PyLong_AsSsize_t", _word(_word))
_release = _types.ExternalFunction("Py_DecRef", _types.void(_word))
_clear_error = _types.ExternalFunction("PyErr_Clear", _types.void())

_LARGEST_CACHED = 1 << 61


class Interpreter(NamedTuple):
    """Where this process keeps the built-in types, and where an object points to its own type."""

    list_type: int
    tuple_type: int
    int_type: int
    str_type: int
    type_offset: int


# The pointer to its type is the last field of a bare object.
INTERPRETER = Interpreter(
    id(list), id(tuple), id(int), id(str), object.__basicsize__ - _word.bitwidth // 8
)


@_intrinsic
def _word_at(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            builder.inttoptr(arguments[0], context.get_value_type(_word).as_pointer())
        )

    return _word(_word), generate


@inline
def _look_up(code_of: int, item: int) -> int:
    """The item's code in the dict, which gains it if it is new. -1 if memory ran out."""
    known = _dict_item(code_of, item)
    if known:
        return _int_value(known)
    code = _dict_size(code_of)
    boxed = _new_int(code)
    if not boxed or _dict_store(code_of, item, boxed) < 0:
        _clear_error()
        code = -1
    _release(boxed)
    return code


@object_kernel
def number_items(
    baskets: int, code_of: int, python: Interpreter, cache: Array, indptr: Array, indices: Array
) -> bool:
    """Fill `indptr`, `indices` and the empty dict `code_of` from the list `baskets`.

    Returns False on meeting any other type, or sizes that the arrays do not fit. `cache` is a
    power of two of zeroed (key, code) rows, which spare most look-ups in the dict.
    """
    if _list_size(baskets) != len(indptr) - 1:
        return False
    size, mask = 0, len(cache) - 1
    for row in range(len(indptr) - 1):
        basket = _list_item(baskets, row)
        kind = _word_at(basket + python.type_offset)
        is_list = kind == python.list_type
        if not is_list and kind != python.tuple_type:
            return False
        length = _list_size(basket) if is_list else _tuple_size(basket)
        if size + length > len(indices):
            return False
        for place in range(length):
            item = _list_item(basket, place) if is_list else _tuple_item(basket, place)
            kind = _word_at(item + python.type_offset)
            # An int is known by its value and a str by its address: odd and even keys.
            if kind == python.int_type:
                value = _int_value(item)
                if value == -1:
                    _clear_error()
                key, slot = 2 * value + 1, value & mask
                cacheable = value != -1 and -_LARGEST_CACHED < value < _LARGEST_CACHED
            elif kind == python.str_type:
                key, slot, cacheable = item, (item >> 4) & mask, True
            else:
                return False
            if cacheable and cache[slot, 0] == key:
                code = cache[slot, 1]
            else:
                code = _look_up(code_of, item)
                if code < 0:
                    return False
                if cacheable:
                    cache[slot, 0], cache[slot, 1] = key, code
            indices[size] = code
            size += 1
        indptr[row + 1] = size
    return size == len(indices)
