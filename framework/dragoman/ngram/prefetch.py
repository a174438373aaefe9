"""Software prefetch for numba loops that wait on memory, as hash lookups in a large index do."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic

AHEAD = 12  # iterations of a short loop that pass while one line of memory arrives


def _prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Start to load array[position], of a contiguous array. Any position is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        hint = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, int32_t(0), int32_t(3), int32_t(1)])  # read, keep, data

    return types.void(array, types.intp), emit


prefetch: Any = intrinsic(_prefetch)
