"""cotengra's HyperOptimizer as a peer of the networks suite, and NumPy for the values."""

import time
from pathlib import Path

import cotengra as ctg
import numpy as np
from peer_process import serve


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, operands: list[list[int]], sizes: list[int]) -> None:
        self.inputs = [tuple(map(ctg.get_symbol, indices)) for indices in operands]
        self.sizes = {ctg.get_symbol(index): size for index, size in enumerate(sizes)}

    def search(self, seconds: float) -> dict[str, float]:
        """On one core, as our search is. A trial that has begun is finished."""
        optimizer = ctg.HyperOptimizer(
            methods=["greedy", "kahypar"],
            minimize="flops",
            optlib="cmaes",
            reconf_opts={},
            max_time=seconds,
            max_repeats=10**6,
            parallel=False,
        )
        start = time.perf_counter()
        self.tree = optimizer.search(self.inputs, (), self.sizes)
        return {
            "cost": float(self.tree.contraction_cost()),
            "seconds": time.perf_counter() - start,
        }

    def count(self, path: list[list[int]]) -> float:
        """The multiplications of an order of ours."""
        tree = ctg.ContractionTree.from_path(self.inputs, (), self.sizes, path=path)
        return float(tree.contraction_cost())

    def contract(self) -> float:
        """With NumPy, in the order that `search` found."""
        arrays = [
            np.fromfile(self.folder / f"operand{n}.raw").reshape(
                [self.sizes[index] for index in indices]
            )
            for n, indices in enumerate(self.inputs)
        ]
        return float(self.tree.contract(arrays))


serve(Peer)
