"""Shortest paths by SciPy's Dijkstra, from a list of undirected edges."""

from pathlib import Path

import numpy as np
from peer_process import serve, timed
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra

TYPES = {"sources": np.int32, "targets": np.int32, "weights": np.float64}


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, vertices: int) -> None:
        self.shape = (vertices, vertices)
        self.sources, self.targets, self.weights = (
            np.fromfile(self.folder / f"{name}.raw", kind)
            for name, kind in TYPES.items()
        )
        # Listing each edge both ways is not timed. This order leaves sorted rows sorted.
        self.both_ways = (
            np.concatenate([self.weights, self.weights]),
            (
                np.concatenate([self.targets, self.sources]),
                np.concatenate([self.sources, self.targets]),
            ),
        )
        self.matrix = self.mirrored(0)

    def mirrored(self, _root: int) -> csr_array:
        return coo_array(self.both_ways, shape=self.shape).tocsr()

    def search(self, root: int) -> np.ndarray:
        # The matrix is symmetric, and this way SciPy need not transpose it.
        return dijkstra(self.matrix, directed=True, indices=root)

    def mirror_and_search(self, root: int) -> np.ndarray:
        return dijkstra(self.mirrored(root), directed=True, indices=root)

    def search_half(self, root: int) -> np.ndarray:
        half = coo_array((self.weights, (self.sources, self.targets)), shape=self.shape)
        return dijkstra(half.tocsr(), directed=False, indices=root)

    def time(self, way: str, root: int, calls: int) -> list[float]:
        return timed(lambda: getattr(self, way)(root), calls)

    def distances(self, root: int) -> None:
        self.mirror_and_search(root).tofile(self.folder / "distances.raw")


serve(Peer)
