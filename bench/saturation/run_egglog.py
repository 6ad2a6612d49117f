"""Saturates one workload with egglog, and prints its measurements as JSON.

Standard input is the JSON object that egglog.ts makes.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from egglog.bindings import EGraph


def peak_megabytes() -> dict[str, float]:
    """Empty where there is no /proc."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    peaks = [line.split()[1] for line in lines if line.startswith("VmHWM:")]
    return {"megabytes": int(peaks[0]) / 1024} if peaks else {}


def run(egraph: EGraph, program: str) -> None:
    egraph.run_program(*egraph.parse_program(program))


def size(egraph: EGraph, table: str) -> int:
    (output,) = egraph.run_program(*egraph.parse_program(f"(print-size {table})"))
    return int(output.size)


def main() -> None:
    workload = json.load(sys.stdin)
    egraph = EGraph()
    run(egraph, workload["declarations"])
    with tempfile.TemporaryDirectory() as folder:
        for table, rows in workload["tables"].items():
            path = Path(folder, table)
            path.write_text(rows)
            run(egraph, f"(input {table} {json.dumps(str(path))})")
    run(egraph, workload["setup"])
    del workload["tables"]
    saturate = egraph.parse_program("(run-schedule (saturate (run)))")

    start = time.perf_counter()
    egraph.run_program(*saturate)
    measured = {"seconds": time.perf_counter() - start, **peak_megabytes()}

    run(egraph, workload["census"])
    nodes = sum(size(egraph, name) for name in workload["constructors"])
    print(json.dumps({**measured, "classes": size(egraph, "Class"), "nodes": nodes}))


if __name__ == "__main__":
    main()
