"""Sixteen numbers at a time, for compiled loops.

The compiler's own vector loops pay off from about a hundred elements, and a row of a metric is
shorter. Each function here is an LLVM instruction or two, which any processor can run.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from um2l.kernels.arrays import CACHE_LINE

WIDTH = 16
#: Its length says how many vectors to take as one. That is part of its type, so each length gets
#: its own machine code, in which a short row needs no loop.
type Vectors = tuple[int, ...]

# Callers do not pass the first argument, which type checkers cannot know.
_instruction: Callable[[Callable[..., Any]], Any] = intrinsic
_INT = ir.IntType(32)


class SimdVector(types.Type):
    """Floats on which +, -, *, min and max work element by element."""

    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"SimdVector({dtype}, {width})")


@register_model(SimdVector)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, simd: SimdVector) -> None:
        element = manager.lookup(simd.dtype).get_value_type()
        super().__init__(manager, simd, ir.VectorType(element, simd.width))


def vectors_for(size: int) -> Vectors:
    """How many vectors to take at a time from rows of this size. Three would compile badly."""
    needed = -(-size // WIDTH)
    return (0,) * (needed if needed <= 2 else 2 if needed in (5, 6) else 4)


@_instruction
def spread(typing: Any, value: Any, vectors: Any = None) -> Any:
    """A float in every element."""
    simd = SimdVector(value, _width(vectors))

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _repeated(builder, given[0], simd.width)

    return simd(value, vectors or types.none), emit


@_instruction
def leading(typing: Any, value: Any, count: Any) -> Any:
    """A float in the first `count` elements, and then zeros."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        filled = _repeated(builder, given[0], WIDTH)
        return builder.select(_mask(builder, given[1], WIDTH), filled, filled.type(None))

    return SimdVector(value, WIDTH)(value, types.intp), emit


@_instruction
def load(typing: Any, array: Any, index: Any, count: Any, vectors: Any = None) -> Any:
    """Up to `count` elements of a C-ordered array from the tuple `index` on, and then zeros."""
    simd = SimdVector(array.dtype, _width(vectors))

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = context.get_value_type(simd)
        pointer, is_whole, mask = _access(context, builder, signature, given, simd)
        result = cgutils.alloca_once(builder, vector)
        with builder.if_else(is_whole) as (whole, part):
            with whole:
                builder.store(builder.load(pointer, align=1), result)
            with part:
                arguments = [pointer, _INT(1), mask, vector(None)]
                name = f"masked.load.{_suffix(simd)}.p0"
                builder.store(_call(builder, name, vector, arguments), result)
        return builder.load(result)

    signature = simd(array, index, types.intp, vectors or types.none)
    return (signature, emit) if array.layout == "C" else None


@_instruction
def store(typing: Any, array: Any, index: Any, count: Any, simd: Any) -> Any:
    """Write up to `count` elements where `load` would read them."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        pointer, is_whole, mask = _access(context, builder, signature, given, simd)
        with builder.if_else(is_whole) as (whole, part):
            with whole:
                builder.store(given[3], pointer, align=1)
            with part:
                arguments = [given[3], pointer, _INT(1), mask]
                _call(builder, f"masked.store.{_suffix(simd)}.p0", ir.VoidType(), arguments)

    signature = types.void(array, index, types.intp, SimdVector(array.dtype, simd.width))
    return (signature, emit) if array.layout == "C" else None


@_instruction
def prefetch(typing: Any, array: Any, row: Any) -> Any:
    """Start to bring a row of a C-ordered array into the cache."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        held = context.make_array(array)(context, builder, given[0])
        size = builder.extract_value(held.strides, 0)
        first = builder.mul(size, context.cast(builder, given[1], row, types.intp))
        start = builder.gep(builder.bitcast(held.data, cgutils.voidptr_t), [first])
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(CACHE_LINE)) as (at, _):
            arguments = [builder.gep(start, [at]), _INT(0), _INT(3), _INT(1)]
            _call(builder, "prefetch.p0", ir.VoidType(), arguments)

    return (types.void(array, row), emit) if array.layout == "C" else None


@_instruction
def total(typing: Any, simd: Any) -> Any:
    """The sum of the elements."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        element, name = given[0].type.element, f"vector.reduce.fadd.{_suffix(simd)}"
        return _call(builder, name, element, [element(-0.0), given[0]], fastmath=["reassoc"])

    return simd.dtype(simd), emit


@_instruction
def below(typing: Any, left: Any, right: Any) -> Any:
    """An integer whose bit i says whether element i of `left` is less than that of `right`."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *given), ir.IntType(left.width))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, left), emit


@_instruction
def count_bits(typing: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, _, given: builder.ctpop(given[0])


@_instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, given: builder.cttz(given[0], cgutils.true_bit)


def _elementwise(function: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @_instruction
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, _, given: instruction(builder, *given)

    @overload(function)
    def for_vectors(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        return (lambda left, right: apply(left, right)) if isinstance(left, SimdVector) else None


_elementwise(operator.add, ir.IRBuilder.fadd)
_elementwise(operator.sub, ir.IRBuilder.fsub)
_elementwise(operator.mul, ir.IRBuilder.fmul)
_elementwise(min, lambda builder, *both: builder.select(builder.fcmp_ordered("<", *both), *both))
_elementwise(max, lambda builder, *both: builder.select(builder.fcmp_ordered(">", *both), *both))


def _access(
    context: Any, builder: Any, signature: Any, given: Any, simd: SimdVector
) -> tuple[Any, Any, Any]:
    """The address, whether all elements count, and otherwise which do.

    Whole vectors go unmasked, because processors without masks take those element by element.
    """
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, given[0])
    index = [
        context.cast(builder, value, index_kind, types.intp)
        for value, index_kind in zip(
            cgutils.unpack_tuple(builder, given[1]), index_kinds, strict=True
        )
    ]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    vector, width = context.get_value_type(simd), simd.width
    is_whole = builder.icmp_signed(">=", given[2], given[2].type(width))
    return builder.bitcast(pointer, vector.as_pointer()), is_whole, _mask(builder, given[2], width)


def _mask(builder: Any, count: Any, width: int) -> Any:
    places = ir.VectorType(_INT, width)([_INT(place) for place in range(width)])
    return builder.icmp_signed("<", places, _repeated(builder, builder.trunc(count, _INT), width))


def _width(vectors: Any) -> int:
    return WIDTH * vectors.count if isinstance(vectors, types.UniTuple) else WIDTH


def _repeated(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, width)(None))


def _suffix(simd: SimdVector) -> str:
    return f"v{simd.width}f{simd.dtype.bitwidth}"


def _call(builder: Any, name: str, returns: Any, arguments: list[Any], **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **flags)
