"""SciPy's conjugate gradients and repeated products, on arrays that the suite sends."""

from pathlib import Path

import numpy as np
from peer_process import serve, timed
from scipy.sparse import csr_array
from scipy.sparse.linalg import cg


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, name: str, dtype: type) -> np.ndarray:
        path = self.folder / f"{name}.raw"
        array = np.fromfile(path, dtype)
        path.unlink()
        return array

    def load(self) -> None:
        self.matrix = self.result = None
        self.b = self.read("b", np.float64)
        parts = (
            self.read("values", np.float64),
            self.read("columnIndices", np.int32),
            self.read("rowStarts", np.int32),
        )
        self.matrix = csr_array(parts, shape=(self.b.size, self.b.size))

    def solve(self, tolerance: float, limit: int, calls: int) -> list[float]:
        def call() -> None:
            self.steps = []
            self.result, _ = cg(
                self.matrix,
                self.b,
                rtol=tolerance,
                maxiter=limit,
                callback=lambda _: self.steps.append(1),
            )

        return timed(call, calls)

    def outcome(self) -> dict:
        """From zero, SciPy makes one product in each iteration and no other."""
        left = np.linalg.norm(self.b - self.matrix @ self.result)
        residual = float(left / np.linalg.norm(self.b))
        return {"peerProducts": len(self.steps), "peerResidual": residual}

    def powers(self, count: int, calls: int) -> list[float]:
        def call() -> None:
            vectors = [self.b]
            for _ in range(count):
                vectors.append(self.matrix @ vectors[-1])
            self.result = vectors[-1]

        return timed(call, calls)

    def save(self) -> None:
        self.result.tofile(self.folder / "result.raw")


serve(Peer)
