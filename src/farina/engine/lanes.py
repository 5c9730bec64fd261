"""A SIMD value type for Numba, in which each lane belongs to a different network.

Every operation here is exactly rounded and stays within its lane. That is what makes a
network's weights independent of its neighbors, the thread count and the vector width.
Work on one large matrix puts neighboring columns in the lanes instead, a span of them at a time.
"""

import math
import operator
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import NDArray

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
HALF = LANES // 2  # float64 lanes per register
ROWS = 6  # table rows held in registers at once; it fixes the order of sums, so never tune it per CPU
CACHE_LINE = 64  # bytes
STRIP = 3  # columns of a register tile in matrix products
TILE = 8  # sums that grow side by side, which is enough to hide the latency of a multiply-add
SPAN = 8  # neighboring float64 cells of one matrix that are handled at once; it too fixes the order of sums


class Vectors(types.Type):
    """`count` registers. A single register or a scalar broadcasts against several."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Vectors({dtype}, {count})")


def _register(dtype: Any) -> Any:
    if dtype == types.float32:
        return ir.VectorType(ir.FloatType(), LANES)
    return ir.VectorType(ir.DoubleType(), HALF)


@register_model(Vectors)
class _VectorsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vectors) -> None:
        super().__init__(manager, kind, ir.ArrayType(_register(kind.dtype), kind.count))


def round_up(count: int, multiple: int) -> int:
    return math.ceil(count / multiple) * multiple


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    raw = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer=raw, offset=-raw.ctypes.data % CACHE_LINE)


def aligned(*shape: int, dtype: type = np.float32) -> NDArray[Any]:
    """Zeros with a trailing lane axis, starting on a cache line."""
    lanes = LANES if dtype is np.float32 else HALF
    return _aligned_zeros((*shape, lanes), dtype)


def aligned_matrix(*shape: int) -> NDArray[np.float64]:
    """Float64 zeros whose rows are padded to whole spans, each starting on a cache line."""
    *leading, columns = shape
    spans = math.ceil(columns / SPAN) | 1  # odd, so that a column does not crowd into one cache set
    return _aligned_zeros((*leading, spans * SPAN), np.float64)


def _registers(context: Any, builder: Any, value: Any, kind: Any, result: Vectors) -> list[Any]:
    """`value` broadcast to as many registers as `result` has."""
    if isinstance(kind, Vectors):
        return [builder.extract_value(value, k % kind.count) for k in range(result.count)]
    register = _register(result.dtype)
    scalar = context.cast(builder, value, kind, result.dtype)
    first = builder.insert_element(register(None), scalar, ir.IntType(32)(0))
    everywhere = ir.VectorType(ir.IntType(32), register.count)(None)
    return [builder.shuffle_vector(first, first, everywhere)] * result.count


def _widest(kinds: Sequence[Any]) -> Any:
    return max((k for k in kinds if isinstance(k, Vectors)), key=lambda k: k.count, default=None)


def _align_stack(function: Any) -> None:
    """Otherwise the caller's stack depth decides whether spilled registers straddle cache lines, which costs 15%."""
    function.attributes.alignstack = CACHE_LINE
    function.attributes.add("nounwind")  # true of all kernels; llvmlite omits `alignstack` if it stands alone


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        _align_stack(builder.function)
        operands = [
            _registers(context, builder, value, kind, sig.return_type)
            for value, kind in zip(args, sig.args, strict=True)
        ]
        return cgutils.pack_array(builder, [emit(builder, *row) for row in zip(*operands, strict=True)])

    return codegen


def _define(function: Any, arity: int, emit: Callable[..., Any]) -> Any:
    """Teach Numba `function` for any mix of vectors and scalars that holds a vector."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            widest = _widest(args)
            return signature(widest, *args) if widest else None

    infer_global(function, types.Function(Template))
    for kinds in product([Vectors, types.Number], repeat=arity):
        if Vectors in kinds:
            lower_builtin(function, *kinds)(_lanewise(emit))
    return function


def _operation(arity: int, emit: Callable[..., Any]) -> Any:
    def compiled_only(*operands: Any) -> Any:
        raise TypeError("lane operations run only inside kernels")

    return _define(compiled_only, arity, emit)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *args: Any) -> Any:
        kind = args[0].type
        bits = 32 if isinstance(kind.element, ir.FloatType) else 64
        prototype = ir.FunctionType(kind, [kind] * len(args))
        full_name = f"llvm.{name}.v{kind.count}f{bits}"
        return builder.call(cgutils.get_or_insert_function(builder.module, prototype, full_name), args)

    return emit


def _integers(value: int) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), LANES), [value] * LANES)


def _power_of_two(builder: Any, whole: Any) -> Any:
    if isinstance(whole.type.element, ir.DoubleType):
        # Adding 2^52 leaves the biased exponent in the lowest bits. AVX2 cannot convert to 64-bit integers.
        integers = ir.VectorType(ir.IntType(64), HALF)
        biased = builder.bitcast(builder.fadd(whole, whole.type([2.0**52 + 1023] * HALF)), integers)
        return builder.bitcast(builder.shl(biased, integers([52] * HALF)), whole.type)
    biased = builder.add(builder.fptosi(whole, _integers(0).type), _integers(127))
    return builder.bitcast(builder.shl(biased, _integers(23)), whole.type)


def _binary_exponent(builder: Any, positive: Any) -> Any:
    biased = builder.lshr(builder.bitcast(positive, _integers(0).type), _integers(23))
    return builder.sitofp(builder.sub(biased, _integers(127)), positive.type)


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.neg, 1, ir.IRBuilder.fneg)
fma = _operation(3, _llvm("fma"))
sqrt = _operation(1, _llvm("sqrt"))
floor = _operation(1, _llvm("floor"))
power_of_two = _operation(1, _power_of_two)
binary_exponent = _operation(1, _binary_exponent)
# A NaN in the first operand passes through, so that divergence stays visible.
at_most = _operation(2, lambda b, x, top: b.select(b.fcmp_ordered("<", top, x), top, x))
at_least = _operation(2, lambda b, x, low: b.select(b.fcmp_ordered(">", low, x), low, x))
where = _operation(3, lambda b, flag, x, y: b.select(b.fcmp_ordered(">", flag, flag.type(None)), x, y))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, register: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, register.as_pointer()), [index], source_etype=register)


def _read(context: Any, builder: Any, sig: Any, array: Any, first: Any, stride: Any) -> Any:
    register = _register(sig.return_type.dtype)
    start = _address(context, builder, sig.args[0], array, first, register)
    offsets = [builder.mul(stride, stride.type(k)) for k in range(sig.return_type.count)]
    places = [builder.gep(start, [offset], source_etype=register) for offset in offsets]
    return cgutils.pack_array(builder, [builder.load(place, typ=register) for place in places])


def _loader(count: int) -> Any:
    def load(typing: Any, array: Any, index: Any) -> Any:
        def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            first = builder.mul(args[1], args[1].type(count))
            return _read(context, builder, sig, args[0], first, first.type(1))

        return Vectors(array.dtype, count)(array, types.intp), codegen

    return intrinsic(load)


load = _loader(1)  # register `index` of an array made by `aligned`
load_block = _loader(ROWS)  # the `index`-th run of ROWS registers


@intrinsic
def load_strip(typing: Any, array: Any, first: Any, stride: Any) -> Any:
    """STRIP registers, `stride` apart."""
    sig = Vectors(array.dtype, STRIP)(array, types.intp, types.intp)
    return sig, lambda context, builder, sig, args: _read(context, builder, sig, *args)


@intrinsic
def load_tile(typing: Any, array: Any, first: Any) -> Any:
    """TILE registers in a row."""
    sig = Vectors(array.dtype, TILE)(array, types.intp)
    return sig, lambda context, builder, sig, args: _read(context, builder, sig, args[0], args[1], args[1].type(1))


def _broadcast(context: Any, builder: Any, kind: Any, array: Any, cell: Any, offsets: Sequence[Any]) -> Any:
    """A register for each of the float32 cells at `offsets` from `cell`, with that cell in every lane."""
    number = ir.FloatType()
    start = _address(context, builder, kind, array, cell, number)
    values = [builder.load(builder.gep(start, [offset], source_etype=number), typ=number) for offset in offsets]
    one = Vectors(types.float32, 1)
    return cgutils.pack_array(builder, [_registers(context, builder, v, types.float32, one)[0] for v in values])


@intrinsic
def load_weight(typing: Any, weights: Any, bias: Any, source: Any) -> Any:
    """The weight on input `source` of the unit whose bias is at `bias`.

    A pack's weights are registers, unit after unit. Those of a network that has all lanes to itself are
    an array of input x register x unit, and one of its cells goes to every lane.
    """

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if weights.ndim == 2:
            return _read(context, builder, sig, args[0], builder.add(args[1], args[2]), args[1].type(1))
        registers = builder.extract_value(context.make_array(weights)(context, builder, args[0]).shape, 1)
        offset = builder.mul(args[2], builder.mul(registers, registers.type(LANES)))
        return _broadcast(context, builder, weights, args[0], args[1], [offset])

    return Vectors(weights.dtype, 1)(weights, types.intp, types.intp), codegen


@intrinsic
def load_across(typing: Any, array: Any, index: Any, row: Any, lane: Any) -> Any:
    """From each of TILE blocks from `index` on, the cell at `row` and `lane`, in every lane of a register."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        whole = args[1].type
        register = builder.add(builder.mul(args[1], whole(ROWS)), args[2])
        cell = builder.add(builder.mul(register, whole(LANES)), args[3])
        return _broadcast(context, builder, array, args[0], cell, [whole(k * ROWS * LANES) for k in range(TILE)])

    return Vectors(array.dtype, TILE)(array, types.intp, types.intp, types.intp), codegen


def _transposed(builder: Any, registers: list[Any]) -> list[Any]:
    """Swaps the corners of ever larger squares."""
    picks = ir.VectorType(ir.IntType(32), LANES)
    for bit in (2**power for power in range(LANES.bit_length() - 1)):
        upper = picks([LANES + lane - bit if lane & bit else lane for lane in range(LANES)])
        lower = picks([LANES + lane if lane & bit else lane + bit for lane in range(LANES)])
        registers = [
            builder.shuffle_vector(registers[k & ~bit], registers[k | bit], lower if k & bit else upper)
            for k in range(LANES)
        ]
    return registers


@intrinsic
def transpose(typing: Any, source: Any, index: Any, row: Any, target: Any) -> Any:
    """In one `row` of the blocks, lane b of block `index` + k of `source` becomes lane k of block b of `target`."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        register = _register(source.dtype)
        whole = args[1].type

        def places(array: Any, first: Any) -> list[Any]:
            start = _address(context, builder, source, array, first, register)
            return [builder.gep(start, [whole(k * ROWS)], source_etype=register) for k in range(LANES)]

        first = builder.add(builder.mul(args[1], whole(ROWS)), args[2])
        loaded = [builder.load(place, typ=register) for place in places(args[0], first)]
        for value, place in zip(_transposed(builder, loaded), places(args[3], args[2]), strict=True):
            builder.store(value, place)
        return context.get_dummy_value()

    return types.void(source, types.intp, types.intp, source), codegen


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """The inverse of `load` and `load_block`; a strip or a tile is written from register `index` on."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        first = builder.mul(args[1], args[1].type(ROWS if value.count == ROWS else 1))
        for k in range(value.count):
            place = builder.add(first, first.type(k))
            address = _address(context, builder, array, args[0], place, _register(array.dtype))
            builder.store(builder.extract_value(args[2], k), address)
        return context.get_dummy_value()

    return types.void(array, types.intp, value), codegen


def _cell_address(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """For the arguments (matrix, row, column), without Numba's handling of negative indices."""
    matrix = context.make_array(sig.args[0])(context, builder, args[0])
    return cgutils.get_item_pointer(context, builder, sig.args[0], matrix, args[1:3], wraparound=False)


def _span_addresses(context: Any, builder: Any, sig: Any, args: Any) -> list[Any]:
    register = _register(types.float64)
    first = builder.bitcast(_cell_address(context, builder, sig, args), register.as_pointer())
    return [builder.gep(first, [ir.IntType(32)(k)], source_etype=register) for k in range(SPAN // HALF)]


@intrinsic
def load_cell(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]`, for inner loops."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.load(_cell_address(context, builder, sig, args), typ=ir.DoubleType())

    return types.float64(matrix, types.intp, types.intp), codegen


@intrinsic
def load_span(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """SPAN cells of an array made by `aligned_matrix`, from a `column` that is a multiple of SPAN."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        places = _span_addresses(context, builder, sig, args)
        return cgutils.pack_array(builder, [builder.load(place, typ=_register(types.float64)) for place in places])

    return Vectors(types.float64, SPAN // HALF)(matrix, types.intp, types.intp), codegen


@intrinsic
def store_span(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """The inverse of `load_span`."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        for k, place in enumerate(_span_addresses(context, builder, sig, args)):
            builder.store(builder.extract_value(args[3], k), place)
        return context.get_dummy_value()

    return types.void(matrix, types.intp, types.intp, value), codegen


def _filler(dtype: Any, count: int) -> Any:
    result = Vectors(dtype, count)

    def fill(typing: Any, value: Any) -> Any:
        return result(value), _lanewise(lambda builder, register: register)

    return intrinsic(fill)


single = _filler(types.float32, 1)
block = _filler(types.float32, ROWS)
double = _filler(types.float64, 1)
double_block = _filler(types.float64, ROWS)
double_strip = _filler(types.float64, STRIP)
double_span = _filler(types.float64, SPAN // HALF)


@intrinsic
def add_products(typing: Any, total: Any, left: Any, right: Any) -> Any:
    """`total` plus the sum of `left * right` over a block's rows."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        result = builder.extract_value(args[0], 0)
        for k in range(left.count):
            result = _llvm("fma")(builder, *(builder.extract_value(a, k) for a in args[1:]), result)
        return cgutils.pack_array(builder, [result])

    return total(total, left, right), codegen


@intrinsic
def fma_twice(typing: Any, array: Any, index: Any, factor: Any, total: Any, factor2: Any, total2: Any) -> Any:
    """Both totals plus their factor times block `index`; a single total sums over the block's rows.

    The block is loaded a row at a time, because holding all of it would spill registers.
    """

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        register = _register(array.dtype)
        first = builder.mul(args[1], args[1].type(ROWS))
        operands = zip(args[2:], sig.args[2:], strict=True)
        f1, t1, f2, t2 = (_registers(context, builder, value, kind, kind) for value, kind in operands)
        for k in range(ROWS):
            place = _address(context, builder, array, args[0], builder.add(first, first.type(k)), register)
            row = builder.load(place, typ=register)
            for factors, totals in ((f1, t1), (f2, t2)):
                slot = k % len(totals)
                totals[slot] = _llvm("fma")(builder, factors[k % len(factors)], row, totals[slot])
        return context.make_tuple(builder, sig.return_type, [cgutils.pack_array(builder, t) for t in (t1, t2)])

    return types.Tuple((total, total2))(array, types.intp, factor, total, factor2, total2), codegen


@intrinsic
def add_rows(typing: Any, total: Any, value: Any) -> Any:
    """`total` plus the sum of a block's rows."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        terms = [*_registers(context, builder, args[1], value, value), builder.extract_value(args[0], 0)]
        while len(terms) > 1:
            terms = [*terms[2:], builder.fadd(*terms[:2])]
        return cgutils.pack_array(builder, terms)

    return total(total, value), codegen


@intrinsic
def widen(typing: Any, value: Any, half: Any) -> Any:
    """The lower (0) or upper (1) lanes of float32 registers, as float64."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        upper = builder.trunc(args[1], ir.IntType(1))
        picks = ir.VectorType(ir.IntType(32), HALF)
        widened = []
        for register in _registers(context, builder, args[0], value, value):
            low, high = (
                builder.shuffle_vector(register, register, picks(list(range(start, start + HALF))))
                for start in (0, HALF)
            )
            widened.append(builder.fpext(builder.select(upper, high, low), _register(types.float64)))
        return cgutils.pack_array(builder, widened)

    return Vectors(types.float64, value.count)(value, types.intp), codegen


@intrinsic
def take_ticket(typing: Any, counter: Any) -> Any:
    """Increment `counter[0]` atomically and return its old value."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), codegen


@intrinsic
def is_raised(typing: Any, flag: Any) -> Any:
    """Whether another thread has set the byte `flag[0]`. A plain read could be hoisted out of its loop."""

    def codegen(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(flag)(context, builder, args[0]).data
        byte = builder.load_atomic(data, "monotonic", align=1, typ=ir.IntType(8))
        return builder.icmp_unsigned("!=", byte, byte.type(0))

    return types.boolean(flag), codegen
