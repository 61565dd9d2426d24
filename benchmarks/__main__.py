import argparse

import fringelab as fl
from benchmarks import overheads, race
from fringelab.experiments.store import machine

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--pairs", type=int, default=1000, help="for each map (default: 1000)")
parser.add_argument("--only", choices=["race", "overheads"])
options = parser.parse_args()

print(", ".join(f"{name} {value}" for name, value in machine().items()), end="\n\n")
if options.only != "overheads":
    for workload in race.workloads():
        table, notes = race.run(workload, options.pairs)
        print(f"### {workload.name}\n\n{fl.format_table(table)}", *notes, "", sep="\n", flush=True)
if options.only != "race":
    print(f"### Set-up, overheads and growth\n\n{fl.format_table(overheads.run())}")
