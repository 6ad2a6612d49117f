"""Shortest paths by SciPy's Dijkstra."""

import numpy as np
from peer_process import serve, timed
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

TYPES = {"weights": np.float64, "neighbors": np.int32, "starts": np.int32}


class Peer:
    def __init__(self, folder):
        self.folder = folder

    def load(self):
        arrays = [
            np.fromfile(self.folder / f"{name}.raw", kind)
            for name, kind in TYPES.items()
        ]
        self.matrix = csr_matrix(tuple(arrays), shape=(len(arrays[2]) - 1,) * 2)

    def search(self, root):
        # The matrix is symmetric, and this way SciPy need not transpose it.
        return dijkstra(self.matrix, directed=True, indices=root)

    def time(self, root, calls):
        return timed(lambda: self.search(root), calls)

    def distances(self, root):
        self.search(root).tofile(self.folder / "distances.raw")


serve(Peer)
