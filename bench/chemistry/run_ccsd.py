"""One iteration of PySCF's closed-shell CCSD on made-up integrals, for bench/chemistry/ccsd.ts."""

import tracemalloc
from pathlib import Path

import numpy as np
import pyscf
from peer_process import Shapes, serve, timed, write_arrays
from pyscf import cc, gto, lib, scf

AUXILIARY = 24


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def version(self) -> str:
        return f"PySCF {pyscf.__version__}"

    def prepare(self, occupied: int, virtual: int) -> Shapes:
        """Makes integrals with all eight symmetries, and writes them as closed-shell.tensor needs."""
        random = np.random.default_rng(1)
        size = occupied + virtual
        factor = random.uniform(-0.05, 0.05, (AUXILIARY, size, size))
        factor += factor.transpose(0, 2, 1).copy()
        spaces = {"o": slice(occupied), "v": slice(occupied, size)}

        def block(kinds: str) -> np.ndarray:
            """(pq|rs), in chemists' order."""
            p, q, r, s = (spaces[kind] for kind in kinds)
            return np.tensordot(factor[:, p, q], factor[:, r, s], (0, 0))

        energies = np.concatenate(
            [random.uniform(-2, -1, occupied), random.uniform(1, 2, virtual)]
        )
        pairs = lib.pack_tril(np.ascontiguousarray(factor[:, occupied:, occupied:]))
        self.integrals = integrals = cc.ccsd._ChemistsERIs(gto.M(verbose=0))
        integrals.nocc, integrals.mo_energy, integrals.fock = (
            occupied,
            energies,
            np.diag(energies),
        )
        for kinds in ("oooo", "ovoo", "oovv", "ovvo", "ovov"):
            setattr(integrals, kinds, block(kinds))
        integrals.ovvv = np.tensordot(factor[:, :occupied, occupied:], pairs, (0, 0))
        integrals.vvvv = pairs.T @ pairs

        occupation = np.repeat([2, 0], [occupied, virtual])
        self.solver = cc.ccsd.CCSD(
            scf.RHF(integrals.mol), mo_coeff=np.eye(size), mo_occ=occupation
        )
        self.solver.incore_complete = True
        self.singles = random.uniform(-0.05, 0.05, (occupied, virtual))
        doubles = random.uniform(-0.05, 0.05, (occupied, occupied, virtual, virtual))
        self.doubles = doubles + doubles.transpose(1, 0, 3, 2)

        physicists = {
            "q": "oooo",
            "u": "ooov",
            "v": "vovo",
            "w": "voov",
            "x": "vvoo",
            "r": "vvov",
        }
        arrays = {
            name: block(kinds).transpose(0, 2, 1, 3)
            for name, kinds in physicists.items()
        }
        return write_arrays(
            self.folder,
            **arrays,
            y=integrals.vvvv,
            eps_o=energies[:occupied],
            eps_v=energies[occupied:],
            t=self.singles.T,
            T=self.doubles.transpose(2, 3, 0, 1),
        )

    def iterate(self) -> tuple[np.ndarray, np.ndarray, float]:
        given = (self.singles, self.doubles, self.integrals)
        return *self.solver.update_amps(*given), self.solver.energy(*given)

    def time(self, calls: int) -> list[float]:
        return timed(self.iterate, calls)

    def results(self) -> tuple[Shapes, int]:
        """Writes the outputs, and gives the most bytes of arrays that the iteration held."""
        tracemalloc.start()
        singles, doubles, energy = self.iterate()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        held = [self.singles, self.doubles, *vars(self.integrals).values()]
        peak += sum(array.nbytes for array in held if isinstance(array, np.ndarray))
        outputs = {"t_next": singles.T, "T_next": doubles.transpose(2, 3, 0, 1)}
        return write_arrays(self.folder, **outputs, E=np.array(energy)), peak


if __name__ == "__main__":
    serve(Peer)
