"""The Python side of peer-process.ts, which puts this folder on the path."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

Shapes = dict[str, tuple[int, ...]]


def timed(call: Callable[[], object], calls: int) -> list[float]:
    """The seconds of each of so many calls in a row."""
    seconds = []
    for _ in range(calls):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return seconds


def write_arrays(folder: Path, **arrays: "np.ndarray") -> Shapes:
    """Files go by position, since names that differ only in case may be one file."""
    for position, array in enumerate(arrays.values()):
        array.copy(order="C").tofile(folder / f"{position}.raw")
    return {name: array.shape for name, array in arrays.items()}


def serve(make_peer: Callable[[Path], object]) -> None:
    """Makes a peer of the folder for arrays, and calls the method that each line names."""
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    peer = make_peer(Path(sys.argv[1]))
    for line in sys.stdin:
        method, *parameters = json.loads(line)
        print(json.dumps(getattr(peer, method)(*parameters)), file=answers, flush=True)
