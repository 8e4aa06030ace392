"""The decorators that compile kernels, and the cache that keeps them between runs."""

import gc
import hashlib
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import cast, get_args, get_type_hints

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.cpu import CPUContext
from numba.core.registry import CPUDispatcher
from numba.core.typing import Context, Signature
from numba.extending import as_numba_type, intrinsic

from workbench.kernels.compiler import ArgumentTypes, KernelPipeline, StepPipeline

# Without Numba's runtime there is no reference counting, which costs more than a short loop does.
# The price is that a kernel cannot allocate: its caller passes every array in.
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_ON_DEMAND: dict[str, "_Kernel"] = {}


def kernel[Function: Callable[..., object]](function: Function, **options: bool) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return cast(Function, _cached(function, options))


def object_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a kernel that keeps the GIL, because it handles Python objects."""
    return kernel(function, nogil=False)


def step[Function: Callable[..., object]](function: Function, **options: bool) -> Function:
    """Compile a function that only kernels call, as a part of each of them."""
    all_options = _OPTIONS | {"no_cpython_wrapper": True} | options
    return cast(Function, _Step(function, {}, all_options, StepPipeline))


def inline[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a step so short, or so hot, that a call would cost more than its work."""
    return step(function, forceinline=True)


def on_demand[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a large step on its own, and only when a running kernel first reaches it.

    Data that never needs the step never waits for it, and all kernels share one copy.
    Its annotation must give its return type.
    """
    name = f"{function.__module__}.{function.__name__}"
    _ON_DEMAND[name] = _cached(function, {"no_cpython_wrapper": True})
    annotation = get_type_hints(function)["return"]
    if members := get_args(annotation):  # Numba 0.61 cannot read `tuple[...]` itself.
        returns = types.Tuple([as_numba_type(member) for member in members])
    else:
        returns = as_numba_type(annotation)

    def type_call(context: Context, *args: types.Type) -> tuple[Signature, Callable[..., object]]:
        return returns(*map(types.unliteral, args)), partial(_emit_call, name)

    own = inspect.Parameter("typing_context", inspect.Parameter.POSITIONAL_ONLY)
    parameters = own, *inspect.signature(function).parameters.values()
    type_call.__dict__["__signature__"] = inspect.Signature(parameters)
    return cast(Function, intrinsic(type_call))


def _emit_call(
    name: str,
    context: CPUContext,
    builder: ir.IRBuilder,
    signature: Signature,
    args: Sequence[ir.Value],
) -> ir.Value:
    """Call an on-demand step through a pointer. While that is null, ask Python for the address."""
    unique_name = builder.module.get_unique_name(f"address_of.{name}")
    pointer = cgutils.add_global_variable(builder.module, cgutils.voidptr_t, unique_name)
    pointer.linkage, pointer.initializer = "internal", cgutils.voidptr_t(None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(pointer))):
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        ask = python.unserialize(python.serialize_object(partial(_address, name, signature.args)))
        address = python.call_function_objargs(ask, [])
        python.decref(ask)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, address)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        builder.store(python.long_as_voidptr(address), pointer)
        python.decref(address)
        python.gil_release(gil)

    kinds = signature.return_type, signature.args
    function_type = context.call_conv.get_function_type(*kinds)
    function = builder.bitcast(builder.load(pointer), function_type.as_pointer())
    status, returned = context.call_conv.call_function(builder, function, *kinds, args)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return returned


def _address(name: str, arg_types: ArgumentTypes) -> int:
    with global_compiler_lock:
        _ON_DEMAND[name].compile(arg_types)
        compiled = _ON_DEMAND[name].overloads[arg_types]
        return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


class _Step(CPUDispatcher):
    def compile(self, sig: ArgumentTypes) -> object:
        # Numba would otherwise compile it again for each constant that it is given.
        return super().compile(tuple(map(types.unliteral, sig)))

    def add_overload(self, cres: CompileResult) -> None:
        """With no machine code to point to, callers find the step by its description."""
        self.targetctx.insert_user_function(cres.fndesc, cres.fndesc, [cres.library])
        self.overloads[cres.signature.args] = cres._replace(entry_point=cres.fndesc)


class _Kernel(CPUDispatcher):
    def compile(self, sig: ArgumentTypes) -> object:
        if config.DISABLE_JIT:
            raise ValueError(
                "Itemset Workbench needs Numba's compiler, which NUMBA_DISABLE_JIT turns off. "
                "Unset that environment variable and start again."
            )
        # Numba types read-only arrays apart from writable ones, but the same code serves both.
        writable = tuple(map(_writable, sig))
        with global_compiler_lock, _garbage_collection_paused():
            with suppress(OSError):  # A cache that cannot be read or written only costs time.
                self._compile_through_cache(writable)
            if writable not in self.overloads:
                self._compile_without_cache(writable)
            compiled = self.overloads[writable]
            if sig not in self.overloads:
                self.add_overload(compiled._replace(signature=compiled.signature.replace(args=sig)))
            return compiled.entry_point

    def _compile_through_cache(self, sig: ArgumentTypes) -> None:
        try:
            super().compile(sig)
        except (EOFError, UnpicklingError):
            self.recompile()  # A cache file is damaged, and this empties the kernel's cache.
            super().compile(sig)

    def _compile_without_cache(self, sig: ArgumentTypes) -> None:
        self._uncached = CPUDispatcher(self.py_func, {}, self.targetoptions, KernelPipeline)
        self._uncached.compile(sig)
        self.add_overload(self._uncached.overloads[sig])


def _cached(function: Callable[..., object], options: dict[str, bool]) -> _Kernel:
    # Numba watches only a function's own file. The cache entry is named after the function, so
    # putting a digest in the name also retires it when a step in another file changes.
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)))
    compiled = _Kernel(function, {}, _OPTIONS | options, KernelPipeline)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled.enable_caching()
    if not options.get("_nrt"):
        # Before it reads its cache, Numba refreshes this context, which sets up its compiler and
        # runtime: a third of a short command's time. Code that uses no runtime needs neither, and
        # a compilation refreshes a context of its own.
        compiled.targetctx = compiled.targetctx.subtarget(refresh=lambda: None)
    return compiled


@cache
def _digest(path: Path) -> str:
    """A digest of a module's text and of the kernel modules that it imports."""
    source = path.read_text("utf-8")  # As text, so that line endings make no difference.
    imported = re.findall(r"^from workbench\.kernels\.(\w+) import", source, re.MULTILINE)
    digests = "".join(_digest(Path(__file__).with_name(f"{name}.py")) for name in imported)
    return hashlib.sha256((source + digests).encode()).hexdigest()[:8]


def _writable(kind: types.Type) -> types.Type:
    if isinstance(kind, types.Array):
        return kind.copy(readonly=False)
    if isinstance(kind, types.BaseTuple):
        members = [_writable(member) for member in kind]
        return types.BaseTuple.from_types(members, getattr(kind, "instance_class", None))
    return kind


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """The compiler makes millions of objects, and collecting among them frees little."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
