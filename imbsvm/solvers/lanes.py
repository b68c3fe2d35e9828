"""Short vectors as values in compiled code.

numba vectorises a loop over an array, but loads and stores that array on every pass. A `Lanes` value stays in the
processor's registers, so a sum over the features can run for many pairs of rows at once. LLVM maps it to whichever
vector instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from imbsvm.solvers.jit import inner, jit

BYTES = 64  # in one value: a cache line


class Lanes(types.Type):
    """As many numbers of one type as fit into `BYTES`. Two of them can be added, subtracted and multiplied."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count))


def _address(context: Any, builder: Any, kind: Any, array: Any, *index: Any) -> Any:
    first = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _untyped(function: Callable[..., Any]) -> Any:
    """`intrinsic`, after which a function is called without its first argument."""
    return intrinsic(function)


@_untyped
def load(_: Any, panels: Any, panel: Any, feature: Any) -> Any:
    """One feature of the rows in one of the `panels_of` a matrix."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, panels, *arguments, context.get_constant(types.intp, 0)), align=1
        )

    return Lanes(panels.dtype)(panels, types.intp, types.intp), generate


@_untyped
def filled(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, position = context.get_value_type(signature.return_type), ir.IntType(32)
        first = builder.insert_element(vector(ir.Undefined), arguments[0], position(0))
        return builder.shuffle_vector(first, first, ir.VectorType(position, vector.count)(None))

    return Lanes(number)(number), generate


@_untyped
def _store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write the lanes into a row of a C-contiguous matrix, from `column` on and as far as the row goes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = builder.extract_value(context.make_array(matrix)(context, builder, arguments[0]).shape, 1)
        room, address = builder.sub(width, arguments[2]), _address(context, builder, matrix, *arguments[:3])
        with builder.if_else(builder.icmp_signed(">=", room, room.type(lanes.count)), likely=True) as (whole, part):
            with whole:
                builder.store(arguments[3], address, align=1)
            with part:
                spilled = cgutils.alloca_once_value(builder, arguments[3])
                cgutils.raw_memcpy(builder, address, spilled, room, BYTES // lanes.count)

    return (types.void(matrix, types.intp, types.intp, Lanes(matrix.dtype)), generate) if matrix.layout == "C" else None


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @_untyped
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return left(left, left), generate

    def combine(left: Any, right: Any) -> Any:
        return apply(left, right)

    @overload(operation)
    def choose(left: Any, right: Any) -> Any:
        return combine if isinstance(left, Lanes) and right == left else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@jit
def panels_of(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows of X as an array (panels, features, lanes). The last row fills up the last panel."""
    count = BYTES // X.itemsize
    panels = np.empty((-(-len(rows) // count), X.shape[1], count), X.dtype)
    for k in range(len(panels) * count):
        row, panel, lane = X[rows[min(k, len(rows) - 1)]], panels[k // count], np.uint64(k % count)
        for f in range(len(row)):
            panel[f, lane] = row[f]
    return panels


@inner
def four_rows(first: int, rows: int) -> tuple[int, int, int, int]:
    """The rows from `first` on, with the last in place of those that do not exist."""
    return first, min(first + 1, rows - 1), min(first + 2, rows - 1), min(first + 3, rows - 1)


@inner
def store_four(matrix: np.ndarray, rows: tuple[int, ...], column: int, lanes: tuple[Any, ...]) -> None:
    """Write one value into each of `four_rows`."""
    _store(matrix, rows[0], column, lanes[0])
    _store(matrix, rows[1], column, lanes[1])
    _store(matrix, rows[2], column, lanes[2])
    _store(matrix, rows[3], column, lanes[3])
