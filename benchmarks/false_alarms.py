"""How often does a clean table lose a row or an input, or get a structure that it does not have? Nothing is trained.

python benchmarks/false_alarms.py [--seeds N] [--list]

At most 1 table in 20 should raise any alarm.
"""

import argparse
import sys
import tempfile
from enum import StrEnum
from pathlib import Path

import numpy as np
from common import print_header, print_row
from lab_tables import CLEAN_FAMILIES, CleanTable

from farina import FarinaError
from farina.pipeline.preview import preview


class Alarm(StrEnum):
    ROW = "loses a row"
    INPUT = "loses an input"
    GROUPING = "grouped wrongly"
    MIXTURE = "taken for a mixture"
    REFUSAL = "refused"


def alarms_of(clean: CleanTable) -> set[Alarm]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "clean.csv"
        clean.table.to_csv(table, index=False)
        try:
            found = preview(table, clean.options)
        except FarinaError:
            return {Alarm.REFUSAL}
    alarms = set()
    if any(cell.set_aside for cell in found.experiment.odd_cells):
        alarms.add(Alarm.ROW)
    if set(clean.inputs) - set(found.study.inputs):
        alarms.add(Alarm.INPUT)
    if found.study.group or found.experiment.units.kind != "settings":
        alarms.add(Alarm.GROUPING)
    if found.experiment.mixture:
        alarms.add(Alarm.MIXTURE)
    return alarms


def print_shares(name: str, tables: list[set[Alarm]]) -> None:
    shares = [np.mean([alarm in alarms for alarms in tables]) for alarm in Alarm]
    shares.append(np.mean([bool(alarms) for alarms in tables]))
    print_row(name, len(tables), *(f"{share:.1%}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=60, metavar="N", help="tables of each family")
    parser.add_argument("--list", action="store_true", help="name each table that raises an alarm, on stderr")
    arguments = parser.parse_args()

    print_header("family", "tables", *Alarm, "any")
    everything = []
    for family, simulate in CLEAN_FAMILIES.items():
        tables = [alarms_of(simulate(np.random.default_rng(seed))) for seed in range(arguments.seeds)]
        print_shares(family, tables)
        everything += tables
        for seed, alarms in enumerate(tables):
            if alarms and arguments.list:
                print(f"{family}, seed {seed}: {', '.join(sorted(alarms))}", file=sys.stderr)
    print_shares("all", everything)


if __name__ == "__main__":
    main()
