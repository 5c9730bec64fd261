"""A single network's weights as printed tables."""

from functools import partial
from itertools import groupby
from typing import Any

from farina.exports.weights import weight_rows
from farina.models.model import Model
from farina.report.document import Block, Text, number, table

MAX_PRINTED_WEIGHTS = 2500


def weight_tables(network: Model) -> list[Block]:
    """Empty if the network is too large to print."""
    rows = weight_rows(network)
    return _weight_tables(rows) if len(rows) <= MAX_PRINTED_WEIGHTS else []


def _weight_tables(rows: list[dict[str, Any]]) -> list[Block]:
    tables: list[Block] = []
    for (network, layer, function), group in groupby(rows, lambda row: (row["network"], row["layer"], row["function"])):
        units: dict[str, dict[str, Any]] = {}
        for row in group:
            if "unit" in row:
                units.setdefault(row["unit"], {"": row["unit"]})[row["from"]] = row["value"]
        if units:
            columns = {name: (name, partial(number, digits=6)) for name in next(iter(units.values()))}
            tables.append(table(f"Network of {network}, {layer}: {function}.", list(units.values()), columns))
        else:
            tables.append(Text(f"Network of {network}: a step '{layer}' follows, which the equations spell out."))
    return tables
