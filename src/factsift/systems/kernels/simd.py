"""A vector of floats that numba keeps in one register.

Numba vectorises simple loops only: not a running argmax, nor sums that must stay in registers. These few
operations on LLVM's portable vector type do both, on any processor.

`load` and `store` take a C-contiguous array and a flat index, and check no bounds. The array is float32,
or int16 holding the bits of bfloat16. Numba's cache does not notice a change to this file: after one,
delete `kernels/__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_FEATURES = binding.get_host_cpu_features()
LANES = 16 if _FEATURES.get("avx512f") else 8
HAS_BFLOAT16 = bool(_FEATURES.get("avx512bf16"))
HAS_AVX2_ALONE = bool(_FEATURES.get("avx2")) and LANES == 8

Vector = Any
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded(width: int) -> int:
    """The next whole number of vectors, in floats."""
    return -(-width // LANES) * LANES


def _lanes(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """A vector as it is, or a number in every lane."""
    if numba_type == _vector:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_lanes(context, builder, *operand) for operand in operands))

    return generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    stored = {types.float32: _FLOATS, types.int16: _SHORTS}[array_type.dtype]
    data = context.make_array(array_type)(context, builder, values[0]).data
    index = context.cast(builder, values[1], index_type, types.intp)
    return builder.bitcast(builder.gep(data, [index]), stored.as_pointer()), stored


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, stored = _address(context, builder, signature, values)
        value = builder.load(address, align=2, typ=stored)
        if stored == _FLOATS:
            return value
        return builder.bitcast(builder.shl(builder.zext(value, _INTS), _INTS([16] * LANES)), _FLOATS)

    return (_vector(array, index), generate) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, stored = _address(context, builder, signature, values)
        value = values[2]
        if stored == _SHORTS:
            rounded = builder.add(builder.bitcast(value, _INTS), _INTS([0x8000] * LANES))
            value = builder.trunc(builder.lshr(rounded, _INTS([16] * LANES)), _SHORTS)
        builder.store(value, address, align=2)

    return (types.void(array, index, _vector), generate) if array.layout == "C" else None


@intrinsic
def fill(_: Any, number: Any) -> Any:
    return _vector(number), _lanewise(lambda builder, value: value)


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if left > right else otherwise`."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _vector(left, right, then, otherwise), _lanewise(emit)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.FloatType()(0), values[0]], fastmath=("reassoc",))

    return types.float32(_vector), generate


@intrinsic
def as_pairs(_: Any, first: Any, second: Any) -> Any:
    """In each lane, the bits of two 16-bit integers: these two numbers, rounded."""

    def emit(builder: Any, *both: Any) -> Any:
        # A sum with 1.5 * 2**23 has the rounded number in its last bits.
        low, high = (
            builder.bitcast(builder.fadd(each, _FLOATS([3.0 * 2**22] * LANES)), _INTS) for each in both
        )
        low, high = builder.and_(low, _INTS([0xFFFF] * LANES)), builder.shl(high, _INTS([16] * LANES))
        return builder.bitcast(builder.or_(low, high), _FLOATS)

    return _vector(first, second), _lanewise(emit)


@intrinsic
def add_pair_products(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """In each lane, a 32-bit integer plus the dot product of two pairs. LLVM makes that `pmaddwd`."""

    def emit(builder: Any, sums: Any, *pairs: Any) -> Any:
        shorts, ints = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(each, shorts), ints) for each in pairs))
        sides = (_INTS(list(range(side, 2 * LANES, 2))) for side in (0, 1))
        both = builder.add(*(builder.shuffle_vector(products, products, side) for side in sides))
        return builder.bitcast(builder.add(builder.bitcast(sums, _INTS), both), _FLOATS)

    return _vector(sums, left, right), _lanewise(emit)


@intrinsic
def as_floats(_: Any, sums: Any) -> Any:
    """The values of the integers that `add_pair_products` left."""
    return _vector(sums), _lanewise(
        lambda builder, bits: builder.sitofp(builder.bitcast(bits, _INTS), _FLOATS)
    )


@intrinsic
def add_byte_products(_: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """In each half lane, a 16-bit integer plus the dot product of two pairs of bytes. It needs AVX2."""

    def emit(builder: Any, sums: Any, *pairs: Any) -> Any:
        octets, shorts = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16)
        kind = ir.FunctionType(shorts, [octets, octets])
        multiply = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx2.pmadd.ub.sw")
        products = builder.call(multiply, [builder.bitcast(each, octets) for each in pairs])
        return builder.bitcast(builder.add(builder.bitcast(sums, shorts), products), _FLOATS)

    return _vector(sums, unsigned, signed), _lanewise(emit)


@intrinsic
def half_as_floats(_: Any, sums: Any, side: Any) -> Any:
    """The values of the 16-bit integers in the lanes' lower halves, or for `side` 1 in their upper ones."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        raised = builder.shl(builder.bitcast(values[0], _INTS), _INTS([16 - 16 * side.literal_value] * LANES))
        return builder.sitofp(builder.ashr(raised, _INTS([16] * LANES)), _FLOATS)

    return (_vector(sums, side), generate) if isinstance(side, types.IntegerLiteral) else None


def _define(symbols: tuple[Any, Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        # "contract" lets a product and a sum fuse into one instruction.
        return _vector(left, right), _lanewise(
            lambda builder, *operands: getattr(builder, instruction)(*operands, flags=("contract",))
        )

    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202  (numba compares the two)
        return (lambda left, right: apply(left, right)) if _vector in (left, right) else None

    for symbol in symbols:
        overload(symbol)(choose)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")


@njit
def tanh(x: Vector) -> Vector:
    """Lambert's continued fraction to nine terms, clamped where it reaches 1. The error is below 1e-5."""
    x = if_greater(x, 6.3, 6.3, if_greater(-6.3, x, -6.3, x))
    square = x * x
    above = (((square + 990.0) * square + 135135.0) * square + 4729725.0) * square + 34459425.0
    below = (((square * 45.0 + 13860.0) * square + 945945.0) * square + 16216200.0) * square + 34459425.0
    return x * above / below


@njit
def sigmoid(x: Vector) -> Vector:
    return tanh(x * 0.5) * 0.5 + 0.5
