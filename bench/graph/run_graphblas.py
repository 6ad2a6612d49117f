"""Breadth-first search on SuiteSparse:GraphBLAS, through its C interface.

It switches between push and pull by the published rule of LAGraph, and gives parents and levels.
"""

from pathlib import Path

import numpy as np
from peer_process import serve, timed
from suitesparse_graphblas import ffi, initialize, lib

ALPHA, BETA_GROWING, BETA_SHRINKING = 8, 8, 512
NULL = ffi.NULL
Handle = ffi.CData


def call(name: str, *arguments: object) -> None:
    status = getattr(lib, name)(*arguments)
    if status != lib.GrB_SUCCESS:
        raise RuntimeError(f"{name} gave {status}")


def pointer(kind: str, array: np.ndarray) -> Handle:
    return ffi.cast(f"{kind}*", ffi.from_buffer(array))


def vector(length: int, sparsity: int | None = None) -> Handle:
    made = ffi.gc(ffi.new("GrB_Vector*"), lib.GrB_Vector_free)
    call("GrB_Vector_new", made, lib.GrB_INT32, length)
    if sparsity:
        keep_as(made[0], sparsity)
    return made


def keep_as(values: Handle, sparsity: int) -> None:
    call("GrB_Vector_set_INT32", values, sparsity, lib.GxB_SPARSITY_CONTROL)


def entries(values: Handle) -> int:
    count = ffi.new("GrB_Index*")
    call("GrB_Vector_nvals", count, values)
    return count[0]


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self) -> None:
        starts, neighbors = (
            np.fromfile(self.folder / f"{name}.raw", np.int32).astype(np.uint64)
            for name in ("starts", "neighbors")
        )
        n, self.edges = len(starts) - 1, len(neighbors)
        ones = np.ones(self.edges, bool)
        self.n, self.matrix = n, ffi.gc(ffi.new("GrB_Matrix*"), lib.GrB_Matrix_free)
        arrays = (
            pointer("GrB_Index", starts),
            pointer("GrB_Index", neighbors),
            pointer("bool", ones),
        )
        lengths = n + 1, self.edges, self.edges
        call(
            "GrB_Matrix_import_BOOL",
            self.matrix,
            lib.GrB_BOOL,
            n,
            n,
            *arrays,
            *lengths,
            lib.GrB_CSR_FORMAT,
        )
        matrix = self.matrix[0]
        # The library then stores the one value once.
        call("GrB_Matrix_apply", matrix, NULL, NULL, lib.GxB_ONE_BOOL, matrix, NULL)
        call("GrB_Matrix_wait", matrix, lib.GrB_MATERIALIZE)
        self.degrees = vector(n)
        call(
            "GrB_Matrix_reduce_Monoid",
            self.degrees[0],
            NULL,
            NULL,
            lib.GrB_PLUS_MONOID_INT32,
            matrix,
            NULL,
        )
        return f"{lib.GxB_IMPLEMENTATION_MAJOR}.{lib.GxB_IMPLEMENTATION_MINOR}"

    def edges_out_of(self, frontier: Handle) -> int:
        degrees, total = vector(self.n), ffi.new("int64_t*")
        call(
            "GrB_Vector_assign",
            degrees[0],
            frontier,
            NULL,
            self.degrees[0],
            lib.GrB_ALL,
            self.n,
            lib.GrB_DESC_RS,
        )
        call(
            "GrB_Vector_reduce_INT64",
            total,
            NULL,
            lib.GrB_PLUS_MONOID_INT64,
            degrees[0],
            NULL,
        )
        return total[0]

    def search(self, root: int) -> Handle:
        n, matrix, dense = self.n, self.matrix[0], lib.GxB_BITMAP + lib.GxB_FULL
        held = vector(n, dense), vector(n, dense), vector(n)
        parents, levels, frontier = (made[0] for made in held)
        for values, value in ((parents, root), (levels, 0), (frontier, root)):
            call("GrB_Vector_setElement_INT32", values, value, root)
        size, before, unexplored, level = 1, 0, self.edges, 0
        pushes, has_pulled = True, False
        while size > 0:
            if not pushes:
                pushes = size < before and size <= n / BETA_SHRINKING
            elif has_pulled:
                pushes = not (size > before and size > n / BETA_GROWING)
            elif unexplored >= n:
                edges = self.edges_out_of(frontier)
                unexplored -= edges
                pushes = not (size > before and edges > unexplored / ALPHA)
            has_pulled |= not pushes
            keep_as(frontier, lib.GxB_SPARSE if pushes else lib.GxB_BITMAP)
            product, *operands = (
                ("GrB_vxm", frontier, matrix)
                if pushes
                else ("GrB_mxv", matrix, frontier)
            )
            call(
                product,
                frontier,
                parents,
                NULL,
                lib.GxB_ANY_SECONDI_INT32,
                *operands,
                lib.GrB_DESC_RSC,
            )
            size, before, level = entries(frontier), size, level + 1
            if size > 0:
                call(
                    "GrB_Vector_assign",
                    parents,
                    frontier,
                    NULL,
                    frontier,
                    lib.GrB_ALL,
                    n,
                    lib.GrB_DESC_S,
                )
                call(
                    "GrB_Vector_assign_INT32",
                    levels,
                    frontier,
                    NULL,
                    level,
                    lib.GrB_ALL,
                    n,
                    lib.GrB_DESC_S,
                )
        return held[1]

    def time(self, roots: list[int], calls: int) -> list[float]:
        def search_all() -> None:
            for root in roots:
                self.search(root)

        return timed(search_all, calls)

    def levels(self, root: int) -> None:
        found = self.search(root)
        count = entries(found[0])
        indices, values = np.empty(count, np.uint64), np.empty(count, np.int32)
        arrays = pointer("GrB_Index", indices), pointer("int32_t", values)
        call(
            "GrB_Vector_extractTuples_INT32",
            *arrays,
            ffi.new("GrB_Index*", count),
            found[0],
        )
        levels = np.full(self.n, -1, np.int32)
        levels[indices] = values
        levels.tofile(self.folder / "levels.raw")


initialize(blocking=False, memory_manager="c")
serve(Peer)
