"""The Python side of peer-process.ts, which puts this folder on the path."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path


def timed(call: Callable[[], object], calls: int) -> list[float]:
    """The seconds of each of so many calls in a row."""
    seconds = []
    for _ in range(calls):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return seconds


def serve(make_peer: Callable[[Path], object]) -> None:
    """Makes a peer of the folder for arrays, and calls the method that each line names."""
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    peer = make_peer(Path(sys.argv[1]))
    for line in sys.stdin:
        method, *parameters = json.loads(line)
        print(json.dumps(getattr(peer, method)(*parameters)), file=answers, flush=True)
