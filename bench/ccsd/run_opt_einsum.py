"""Runs the work that each line of standard input names, and answers with its seconds.

Usage: run_opt_einsum.py FOLDER DGEMM_SIDE

FOLDER holds the inputs as NAME.npy, and gets the latest outputs as outputs.npz.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import opt_einsum
from equations import Arrays, constants, iterate
from precompiled import Precompiled


def main() -> None:
    folder, side = Path(sys.argv[1]), int(sys.argv[2])
    inputs = {path.stem: np.load(path) for path in folder.glob("*.npy")}
    t, T = inputs["t"], inputs["T"]
    fixed = constants(inputs)
    precompiled = Precompiled(fixed)
    a, b, c = np.random.default_rng(0).random((3, side, side))

    def dgemm() -> Arrays:
        np.matmul(a, b, out=c)
        return {}

    works: dict[str, Callable[[], Arrays]] = {
        "hoisted": lambda: iterate(precompiled, fixed, t, T),
        "written": lambda: iterate(opt_einsum.contract, constants(inputs), t, T),
        "dgemm": dgemm,
    }
    for line in sys.stdin:
        work = works[line.strip()]
        start = time.perf_counter()
        outputs = work()
        seconds = time.perf_counter() - start
        np.savez(folder / "outputs.npz", **outputs)
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
