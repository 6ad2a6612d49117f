"""SciPy's conjugate gradients and repeated products, on arrays that the suite sends."""

import time
from pathlib import Path

import numpy as np
from peer_process import serve, timed
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg

try:
    from threadpoolctl import threadpool_limits
except ImportError:
    threadpool_limits = None

# An order is not timed in full if some steps show that it takes this much longer than the other.
HOPELESS = 1.25
TRIAL_STEPS = 4


def permuted(matrix: csr_array, order: np.ndarray) -> csr_array:
    """The same as matrix[order][:, order], and faster."""
    places = np.empty_like(order)
    places[order] = np.arange(order.size, dtype=order.dtype)
    rows = matrix[order]
    return csr_array((rows.data, places[rows.indices], rows.indptr), shape=matrix.shape)


def chebyshev(
    matrix: csr_array, degree: int, low: float, high: float
) -> LinearOperator:
    """Chebyshev's iteration from zero, with few new arrays. It is given the interval for free."""
    scales = 2 / (low + high) / matrix.diagonal()
    spread = (high - low) / (high + low)

    def apply(r: np.ndarray) -> np.ndarray:
        z = scales * r
        change, weight = z.copy(), 2.0
        for _ in range(degree):
            weight = 1 / (1 - spread**2 * weight / 4)
            left = matrix @ z
            np.subtract(r, left, out=left)
            left *= scales
            left *= weight
            change *= weight - 1
            change += left
            z += change
        return z

    return LinearOperator(matrix.shape, apply, dtype=float)


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, name: str, dtype: type) -> np.ndarray:
        path = self.folder / f"{name}.raw"
        array = np.fromfile(path, dtype)
        path.unlink()
        return array

    def read_matrix(self) -> csr_array:
        parts = (
            self.read("values", np.float64),
            self.read("columnIndices", np.int32),
            self.read("rowStarts", np.int32),
        )
        return csr_array(parts, shape=(self.b.size, self.b.size))

    def load(self) -> None:
        self.matrix = self.result = self.given = None
        self.b = self.read("b", np.float64)
        self.matrix = self.read_matrix()

    def precondition(self, kind: str, polynomial: dict | None) -> None:
        """What a caller supplies is made here, outside the timing, as ours is."""
        self.kind, self.polynomial, self.given = kind, polynomial, None
        if kind == "matrix":
            self.given = self.read_matrix()
        elif kind == "function":
            self.given = 1 / self.matrix.diagonal()

    def set_up(self, order: str) -> tuple:
        matrix, b, given, rows = self.matrix, self.b, self.given, None
        if order == "rcm":
            rows = reverse_cuthill_mckee(matrix, symmetric_mode=True)
            matrix, b = permuted(matrix, rows), b[rows]
            if given is not None:
                given = permuted(given, rows) if self.kind == "matrix" else given[rows]
        if self.kind == "chebyshev":
            given = chebyshev(matrix, **self.polynomial)
        elif self.kind in ("jacobi", "function"):
            scales = 1 / matrix.diagonal() if given is None else given
            given = LinearOperator(matrix.shape, lambda r: scales * r, dtype=float)
        return matrix, b, given, rows

    def promising_orders(self, steps: int) -> list[str]:
        """Also leaves the BLAS with one thread or two, whichever takes a step sooner."""

        def pace(system: tuple, threads: int) -> float:
            matrix, b, inverse, _ = system
            ends = []

            def note(_: np.ndarray) -> None:
                ends.append(time.perf_counter())

            if threadpool_limits:
                threadpool_limits(threads)
            cg(matrix, b, rtol=0, maxiter=TRIAL_STEPS, M=inverse, callback=note)
            return float(np.median(np.diff(ends)))

        def foresee(order: str) -> tuple[float, int]:
            start = time.perf_counter()
            system = self.set_up(order)
            seconds = time.perf_counter() - start
            return min(
                (seconds + steps * pace(system, threads), threads) for threads in (1, 2)
            )

        foreseen = {order: foresee(order) for order in ("given", "rcm")}
        least, threads = min(foreseen.values())
        if threadpool_limits:
            threadpool_limits(threads)
        return [
            order for order, (total, _) in foreseen.items() if total <= HOPELESS * least
        ]

    def solve(
        self, order: str, tolerance: float, limit: int, calls: int
    ) -> list[float]:
        def call() -> None:
            self.steps = []
            matrix, b, inverse, rows = self.set_up(order)
            x, _ = cg(
                matrix,
                b,
                rtol=tolerance,
                maxiter=limit,
                M=inverse,
                callback=lambda _: self.steps.append(1),
            )
            self.result = x
            if rows is not None:
                self.result = np.empty_like(x)
                self.result[rows] = x

        return timed(call, calls)

    def outcome(self) -> dict:
        left = np.linalg.norm(self.b - self.matrix @ self.result)
        residual = float(left / np.linalg.norm(self.b))
        return {"peerIterations": len(self.steps), "peerResidual": residual}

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
