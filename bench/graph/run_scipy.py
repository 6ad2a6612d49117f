"""Shortest paths by SciPy's Dijkstra."""

from pathlib import Path

import numpy as np
from peer_process import serve, timed
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

TYPES = {"weights": np.float64, "neighbors": np.int32, "starts": np.int32}


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self) -> None:
        arrays = [
            np.fromfile(self.folder / f"{name}.raw", kind)
            for name, kind in TYPES.items()
        ]
        self.matrix = csr_matrix(tuple(arrays), shape=(len(arrays[2]) - 1,) * 2)

    def search(self, root: int) -> np.ndarray:
        # The matrix is symmetric, and this way SciPy need not transpose it.
        return dijkstra(self.matrix, directed=True, indices=root)

    def time(self, root: int, calls: int) -> list[float]:
        return timed(lambda: self.search(root), calls)

    def distances(self, root: int) -> None:
        self.search(root).tofile(self.folder / "distances.raw")


serve(Peer)
