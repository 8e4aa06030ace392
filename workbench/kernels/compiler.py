"""A shorter way through Numba's compiler, built on its interface for custom pipelines.

Left to itself, Numba optimises every function and generates its machine code, and then does both
again inside each caller. Here a step is only translated for LLVM. It is optimised as part of the
kernel that calls it.
"""

from collections.abc import Callable
from typing import ClassVar

from llvmlite import binding, ir
from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import Codegen, CodeLibrary, JITCodeLibrary
from numba.core.compiler import CompilerBase, CompileResult, DefaultPassBuilder
from numba.core.compiler_machinery import PassManager
from numba.core.typing import Context, Signature

from workbench.progress import compiling

ArgumentTypes = tuple[types.Type, ...]

# These serve closures, `with` blocks and array expressions, which kernels do without.
_NEEDLESS_PASSES = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    typed_passes.NopythonRewrites,
)


class _LazyLibrary(JITCodeLibrary):
    """A function's LLVM code, kept as text until the function itself has to run."""

    def __init__(self, codegen: Codegen, name: str) -> None:
        super().__init__(codegen, name)
        self.texts: list[str] = []
        self.callees: list[CodeLibrary] = []
        self.enable_object_caching()

    def add_ir_module(self, ir_module: ir.Module) -> None:
        self.texts.append(str(ir_module))

    def add_linking_library(self, library: CodeLibrary) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        whole, *wrappers = map(binding.parse_assembly, self.texts)
        for wrapper in wrappers:
            whole.link_in(wrapper)
        # Callers go first, because the linker leaves out a step that nothing calls yet.
        for library in reversed(self.callees_first({})):
            if not isinstance(library, _LazyLibrary):
                super().add_linking_library(library)
                continue
            for text in library.texts:
                whole.link_in(_discardable(binding.parse_assembly(text)))
        whole.verify()
        self.add_llvm_module(whole)
        super().finalize()

    def callees_first(self, found: dict[CodeLibrary, None]) -> dict[CodeLibrary, None]:
        """Add all the code that this calls to an ordered set, each part after what it calls."""
        for callee in self.callees:
            if isinstance(callee, _LazyLibrary) and callee not in found:
                callee.callees_first(found)
            found[callee] = None
        return found


def _discardable(module: binding.ModuleRef) -> binding.ModuleRef:
    """Let LLVM drop the module's functions once every call of them is inlined."""
    for function in module.functions:
        if not function.is_declaration and function.linkage == binding.Linkage.external:
            function.linkage = binding.Linkage.linkonce_odr
    return module


class _MemoisedTyping:
    """Numba's typing context, with a memory: it tries dozens of templates for each `+` or `[]`."""

    _known: ClassVar[dict[tuple[types.Type, ArgumentTypes], Signature]] = {}

    def __init__(self, context: Context) -> None:
        self._context = context

    def __getattr__(self, name: str) -> object:
        return getattr(self._context, name)

    def resolve_function_type(
        self, function: types.Type, args: ArgumentTypes, keywords: dict[str, types.Type]
    ) -> Signature:
        if keywords or not isinstance(function, types.Function):
            return self._context.resolve_function_type(function, args, keywords)
        key = function, tuple(args)
        if key not in self._known:
            self._known[key] = self._context.resolve_function_type(function, args, keywords)
        return self._known[key]


class _ShortPipeline(CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        state = self.state
        state.library = _LazyLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.typingctx = _MemoisedTyping(state.typingctx)
        pipeline = DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [entry for entry in pipeline.passes if entry[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class StepPipeline(_ShortPipeline):
    def define_pipelines(self) -> list[PassManager]:
        self.state.flags.no_compile = True  # It gets no machine code of its own.
        return super().define_pipelines()


class KernelPipeline(_ShortPipeline):
    def compile_extra(self, func: Callable[..., object]) -> CompileResult:
        with compiling():
            return super().compile_extra(func)
