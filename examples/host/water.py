"""CCSD from Python: water.py LIBRARY MOLECULE.npz ... docs/host.md says how to build the library."""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from plan import Plan


def correlation_energy(library: str, molecule: dict[str, np.ndarray]) -> float:
    """Iterates from the MP2 amplitudes, which the archive holds beside the integrals."""
    extents = {"occupied": len(molecule["eps_o"]), "virtual": len(molecule["eps_v"])}
    amplitudes, energy = molecule, 0.0
    with closing(Plan(library, "ccsd", molecule, extents)) as plan:
        for _ in range(100):
            found = plan.run(amplitudes)
            amplitudes = {"t": found["t_next"], "T": found["T_next"]}
            before, energy = energy, float(found["E"])
            if abs(energy - before) <= 1e-12:
                return energy
    raise ArithmeticError("no convergence")


if __name__ == "__main__":
    for path in sys.argv[2:]:
        energy = correlation_energy(sys.argv[1], dict(np.load(path)))
        print(f"{Path(path).stem}: {energy:.10f} hartree")
