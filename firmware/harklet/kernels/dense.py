"""A dense layer with 4-bit codebook weights, on a sparse list of its inputs.

A byte holds the codes of two rows. `pairs` maps it to both values, in the halves of a word,
so that one multiply-add serves two weights. A half would overflow on a long sum, so the list
is cut into runs whose magnitudes add up to at most RUN_TOTAL.
"""

from typing import Annotated

from ..kernel_language import Array, Struct, clamp, i8, i16, i32, kernel, u8, u16, unrolled, walk
from ..table.table_format import GROUP_ROWS, MAX_INPUTS

COLUMN_BYTES = GROUP_ROWS // 2
RUN_TOTAL = 1057  # times the largest code, 31, this fits 16 signed bits
_MOST_RUNS = MAX_INPUTS // (RUN_TOTAL // 127)

BIAS = 0x8000  # of a stored 16-bit number, and of a sum's low half so that it never borrows


class Input(Struct):
    """An activation of 0 ends a run, and ends the list too if it has a gap."""

    activation: i32  # from -127 to 127
    gap: i32  # how many bytes its column lies after the last input's


class Dense(Struct):
    """A section of a model. Each group has a column for each input, then its rows' RowPairs."""

    groups: u8
    shift: u8
    unused: u16
    weights: Annotated[Array[u8], 0]


class RowPair(Struct):
    even_scale: u8
    even_bias_low: u8
    even_bias_high: u8
    odd_scale: u8
    odd_bias: u16


class Product(Struct):
    """What every layer is multiplied with."""

    inputs: Array[Input]
    pairs: Array[i32]
    sums: Array[i32]  # for each run of a group, a word for each pair of rows
    sums_end: Array[i32]
    weights: Array[u8]  # that come next


@kernel
def pair_up(codes: Array[i8], pairs: Array[i32]) -> None:
    """Made again in each step, on the stack, so that they take no heap."""
    for low, pair in walk(16, codes, pairs):
        code, high = low[0], codes
        while high != codes + 16:
            pair[0], pair[16] = (high[0] << 16) + code, (high[1] << 16) + code
            pair += 32
            high += 2


@kernel
def multiply(product: Product, layer: Dense, stream: Array[i16], residual: int) -> None:
    """Put the layer's outputs in the stream. They are added to it if `residual` is 1."""
    product.weights = layer.weights
    product.sums = Array[i32].local(_MOST_RUNS * COLUMN_BYTES)
    for _ in range(layer.groups):
        accumulate(product)
        scale_rows(product, stream, layer.shift, residual)
        stream += GROUP_ROWS


@kernel
def accumulate(product: Product) -> None:
    """Make the sums of one group, run by run."""
    entry, pairs, weights = product.inputs, product.pairs, product.weights
    totals = Array[i32].local(COLUMN_BYTES)
    product.sums_end = product.sums
    while True:
        for k in unrolled(COLUMN_BYTES):
            totals[k] = BIAS
        while True:
            activation = entry[0].activation
            weights += entry[0].gap
            entry += 1
            if activation == 0:
                break
            for k in unrolled(
                0, COLUMN_BYTES, 2
            ):  # two at a time, so that neither waits for a load
                first, second = weights[k], weights[k + 1]
                first, second = pairs[first], pairs[second]
                first, second = first * activation, second * activation
                totals[k] += first
                totals[k + 1] += second
        sums = product.sums_end
        for k in unrolled(COLUMN_BYTES):
            sums[k] = totals[k]
        product.sums_end = sums + COLUMN_BYTES
        if entry[-1].gap:
            product.weights = weights
            return


@kernel
def scale_rows(product: Product, stream: Array[i16], shift: int, residual: int) -> None:
    rows = Array[RowPair](product.weights)
    product.weights = Array[u8](rows + COLUMN_BYTES)
    end = product.sums_end
    biases = BIAS * (int(end) - int(product.sums) >> 5)  # one for each run of 32 bytes
    for row, sums in walk(COLUMN_BYTES, rows, product.sums):
        even, odd = -biases, 0
        while True:
            even += sums[0] & 0xFFFF
            odd += sums[0] >> 16
            sums += COLUMN_BYTES
            if not sums < end:
                break
        even = (
            (even * row[0].even_scale >> shift)
            + row[0].even_bias_low
            + (row[0].even_bias_high << 8)
        )
        odd = (odd * row[0].odd_scale >> shift) + row[0].odd_bias
        if residual:
            even += stream[0]
            odd += stream[1]
        stream[0] = clamp(even - BIAS, -32768, 32767)
        stream[1] = clamp(odd - BIAS, -32768, 32767)
        stream += 2
