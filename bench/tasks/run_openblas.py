"""The threaded dpotrf of OpenBLAS as a peer of the tasks suite."""

import ctypes
import time
from pathlib import Path

from peer_process import serve


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, library: str, n: int) -> dict[str, object]:
        """Reads the matrix, and tells what the library at that path runs with."""
        self.blas = ctypes.CDLL(library)
        self.blas.openblas_get_config.restype = ctypes.c_char_p
        self.n = ctypes.c_int(n)
        self.given = (self.folder / "a.raw").read_bytes()
        self.matrix = (ctypes.c_double * (n * n))()
        return {
            "threads": self.blas.openblas_get_num_threads(),
            "version": self.blas.openblas_get_config().decode(),
        }

    def factor(self, triangle: str, calls: int) -> list[float]:
        """The seconds of each call. LAPACK's triangle U is the lower one of row-major storage."""
        seconds = []
        n, failed_at = ctypes.byref(self.n), ctypes.c_int()
        for _ in range(calls):
            ctypes.memmove(self.matrix, self.given, len(self.given))
            start = time.perf_counter()
            self.blas.dpotrf_(
                triangle.encode(),
                n,
                self.matrix,
                n,
                ctypes.byref(failed_at),
                ctypes.c_size_t(1),
            )
            seconds.append(time.perf_counter() - start)
            if failed_at.value != 0:
                raise ArithmeticError(f"dpotrf gave {failed_at.value}")
        return seconds

    def save(self) -> None:
        (self.folder / "result.raw").write_bytes(self.matrix)


serve(Peer)
