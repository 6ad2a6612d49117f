"""PySCF's spin-orbital (T) and its DF-MP2 on made-up integrals, for bench/chemistry/energies.ts."""

import ctypes
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyscf
from peer_process import Shapes, serve, write_arrays
from pyscf import gto, scf
from pyscf.cc import gccsd, gccsd_t
from pyscf.mp import dfmp2

AUXILIARY_PER_VIRTUAL = 3


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.random = np.random.default_rng(1)
        self.energy: Callable[[], float]
        self.threads = 0

    def version(self) -> str:
        return f"PySCF {pyscf.__version__}"

    def noise(self, *shape: int, antisymmetric: tuple[int, ...] = ()) -> np.ndarray:
        """Each number in `antisymmetric` is the first mode of such a pair."""
        array = self.random.uniform(-0.02, 0.02, shape)
        for mode in antisymmetric:
            array = array - array.swapaxes(mode, mode + 1)
        return array

    def levels(self, occupied: int, virtual: int) -> tuple[np.ndarray, np.ndarray]:
        return self.random.uniform(-2, -1, occupied), self.random.uniform(1, 2, virtual)

    def prepare_triples(self, o: int, v: int) -> Shapes:
        eo, ev = self.levels(o, v)
        t1, t2 = self.noise(o, v), self.noise(o, o, v, v, antisymmetric=(0, 2))
        blocks = {
            "ovvv": self.noise(o, v, v, v, antisymmetric=(2,)),
            "ooov": self.noise(o, o, o, v, antisymmetric=(0,)),
            "oovv": self.noise(o, o, v, v, antisymmetric=(0, 2)),
        }
        integrals = gccsd._PhysicistsERIs()
        vars(integrals).update(blocks)
        integrals.mo_energy = np.concatenate([eo, ev])
        integrals.fock = np.diag(integrals.mo_energy)
        self.energy = lambda: gccsd_t.kernel(None, integrals, t1, t2)
        return write_arrays(self.folder, **blocks, t1=t1, t2=t2, eo=eo, ev=ev)

    def prepare_density_fitted(self, o: int, v: int) -> Shapes:
        eo, ev = self.levels(o, v)
        factor = self.noise(o, v, AUXILIARY_PER_VIRTUAL * v)
        field = scf.RHF(gto.M(verbose=0))
        field.mo_coeff, field.mo_occ = np.eye(o + v), np.repeat([2, 0], [o, v])
        field.mo_energy, field.with_df = np.concatenate([eo, ev]), True
        field.converged = True
        solver = dfmp2.DFRMP2(field)
        solver.max_memory = float("inf")
        integrals = InCore(factor)
        self.energy = lambda: dfmp2.kernel(solver, eris=integrals, with_t2=False)[0]
        return write_arrays(self.folder, B=factor.transpose(2, 0, 1), eo=eo, ev=ev)

    def run(self) -> dict[str, float]:
        """PySCF's C kernels have threads of their own, so the BLAS is also tried without any."""
        counts = (
            [self.threads] if self.threads else [1, int(os.environ["OMP_NUM_THREADS"])]
        )
        runs = {count: self.timed(count) for count in counts}
        self.threads = min(runs, key=lambda count: runs[count]["seconds"])
        return runs[self.threads]

    def timed(self, threads: int) -> dict[str, float]:
        blas = ctypes.CDLL(None)
        if hasattr(blas, "openblas_set_num_threads"):
            blas.openblas_set_num_threads(threads)
        start = time.perf_counter()
        energy = float(self.energy())
        return {"seconds": time.perf_counter() - start, "energy": energy}


class InCore:
    """The three-index integrals as PySCF's kernel asks for them, in the order that suits it."""

    def __init__(self, factor: np.ndarray) -> None:
        self.nocc, self.nvir, self.naux = factor.shape
        self.ovL = factor

    def get_occ_blk(self, first: int, last: int) -> np.ndarray:
        return self.ovL[first:last]


if __name__ == "__main__":
    serve(Peer)
