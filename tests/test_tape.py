"""The tape reuses registers without ever overwriting a value that is still needed."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from farina.exports import symbols
from farina.exports.symbols import Symbol
from farina.exports.tape import OPERATIONS, record

BINARY = [symbols.ADD, symbols.SUBTRACT, symbols.MULTIPLY, symbols.LARGER]


def play(tape, inputs):
    registers = [*inputs, *[np.nan] * (tape.registers - len(inputs))]
    for k in range(0, len(tape.steps), 4):
        code, target, first, second = tape.steps[k : k + 4]
        operands = [first if code & 1 else registers[first], second if code & 2 else registers[second]]
        operation, form = list(OPERATIONS.items())[code // 4]
        registers[target] = operation.compute(*operands[: form.count("{}")])
    return [registers[result] for result in tape.results]


@given(st.data())
def test_any_computation_plays_back(data):
    recorded = []
    inputs = [Symbol(recorded) for _ in range(3)]
    values = dict(zip(inputs, [0.3, -0.7, 0.9], strict=True))
    values[Symbol(recorded, constant=0.25)] = 0.25
    for _ in range(data.draw(st.integers(0, 25))):
        operation = data.draw(st.sampled_from(BINARY))
        operands = [data.draw(st.sampled_from([-0.5, *recorded])) for _ in range(2)]
        values[Symbol(recorded, operation, tuple(operands))] = operation.compute(*(values.get(x, x) for x in operands))
    results = data.draw(st.lists(st.sampled_from(recorded), min_size=1, max_size=4))
    assert play(record(inputs, results), [values[x] for x in inputs]) == [values[x] for x in results]


def test_a_long_sum_needs_few_registers():
    x = Symbol([])
    terms = [(x - k) * 2.0 for k in range(5000)]
    tape = record([x], [sum(terms)])
    assert tape.registers <= 3
    assert play(tape, [1.0]) == [2 * (5000 - sum(range(5000)))]
