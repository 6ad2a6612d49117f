"""Answers each line of JSON on standard input with one on standard output.

Usage: run_peers.py FOLDER

FOLDER holds a workload's inputs as NAME.raw, and gets a result as output.raw.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from peer_process import serve, timed

Arrays = dict[str, np.ndarray]
Candidates = dict[str, Callable[[], None]]


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line."""
    room = np.empty(array.nbytes + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def halide(
    workload: str, inputs: Arrays, output: np.ndarray, margin: int
) -> Candidates:
    import halide_bilateral
    import halide_masks
    from halide_compiled import AUTOSCHEDULERS, load

    forms = (halide_masks.FORMS | halide_bilateral.FORMS)[workload]
    return {
        f"{scheduler}, {form}": load(
            f"{workload}-{form}", algorithm, scheduler, inputs, output, margin
        )
        for scheduler in AUTOSCHEDULERS
        for form, algorithm in forms.items()
    }


def opencv(image: np.ndarray, output: np.ndarray) -> Candidates:
    import cv2

    cv2.setNumThreads(int(os.environ["OMP_NUM_THREADS"]))
    gx, gy = aligned(output), aligned(output)
    sobel = partial(cv2.Sobel, image, cv2.CV_32F, borderType=cv2.BORDER_REPLICATE)

    def call() -> None:
        sobel(1, 0, dst=gx)
        sobel(0, 1, dst=gy)
        cv2.magnitude(gx, gy, output)

    return {"Sobel, Sobel, magnitude": call}


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def open(
        self,
        peer: str,
        workload: str,
        forms: dict[str, tuple[str, list[int]]],
        margin: int,
    ) -> dict[str, object]:
        """The output has the shape and type of the first input."""
        inputs = {
            name: aligned(
                np.fromfile(self.folder / f"{name}.raw", dtype).reshape(shape)
            )
            for name, (dtype, shape) in forms.items()
        }
        image = next(iter(inputs.values()))
        self.output = aligned(np.zeros_like(image))
        if peer == "halide":
            self.candidates = halide(workload, inputs, self.output, margin)
            release = version("halide")
        else:
            self.candidates = opencv(image, self.output)
            release = sys.modules["cv2"].__version__
        # Halide's calls hold only the addresses.
        self.inputs = inputs
        return {"version": release, "candidates": list(self.candidates)}

    def time(self, candidate: str, calls: int) -> list[float]:
        return timed(self.candidates[candidate], calls)

    def save(self, candidate: str) -> None:
        self.output[...] = 0
        self.candidates[candidate]()
        self.output.tofile(self.folder / "output.raw")


def main() -> None:
    os.environ["HL_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
    serve(Peer)


if __name__ == "__main__":
    main()
