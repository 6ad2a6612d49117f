"""The equations of examples/ccsd/ccsd.tensor, for NumPy and any way to contract."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Arrays = dict[str, Array]


class Contract(Protocol):
    def __call__(self, subscripts: str, left: Array, right: Array, /) -> Array: ...


def constants(inputs: Arrays) -> Arrays:
    """The integrals, and all that follows from them and the orbital energies alone."""
    r, u, v, w, x = (inputs[name] for name in "ruvwx")
    gaps = inputs["eps_o"][None, :] - inputs["eps_v"][:, None]
    return {
        **{name: inputs[name] for name in "qruvwxy"},
        "r2": 2 * r - r.swapaxes(2, 3),
        "u2": 2 * u - u.swapaxes(0, 1),
        "v2": 2 * v - v.swapaxes(2, 3),
        "w2": 2 * w - x.swapaxes(2, 3),
        "d1": gaps,
        "d2": gaps[:, None, :, None] + gaps[None, :, None, :],
    }


def iterate(contract: Contract, fixed: Arrays, t: Array, T: Array) -> Arrays:
    """Sums are formed in place, and a bracket that occurs twice is formed once."""
    q, r, u, v, w, x, y = (fixed[name] for name in "qruvwxy")
    r2, u2, v2, w2 = (fixed[name] for name in ("r2", "u2", "v2", "w2"))

    tau = T + t[:, None, :, None] * t[None, :, None, :]
    T2 = 2 * T
    T2 -= T.swapaxes(2, 3)

    bracket = -0.5 * T
    bracket += tau
    X = x + contract("bmef,fj->bmej", r, t)
    X -= contract("femn,bfnj->bmej", v, bracket)
    X -= contract("mnje,bn->bmej", u, t)

    bracket -= T.swapaxes(2, 3)
    W = w2 + contract("bmfe,fj->bmje", r2, t)
    W -= contract("fenm,bfnj->bmje", v2, bracket)
    W -= contract("nmje,bn->bmje", u2, t)

    U = u + contract("femn,fi->mnie", v, t)

    Q1 = contract("mnie,ej->mnij", u, t)
    Q = q + Q1 + Q1.transpose(1, 0, 3, 2) + contract("efmn,efij->mnij", v, tau)

    P = u + contract("bmej,ei->jimb", x, t)
    P += contract("bmie,ej->jimb", w, t)
    P += contract("bmef,efij->jimb", r, tau)

    H = contract("efmn,fn->me", v2, t)

    F = contract("amef,fm->ae", r2, t)
    F -= contract("efmn,afmn->ae", v2, T)
    F -= contract("me,am->ae", H, t)

    G = contract("efmn,efin->mi", v2, T)
    G += contract("mnie,en->mi", u2, t)
    G += contract("me,ei->mi", H, t)

    z = contract("amef,efim->ai", r2, tau)
    z += contract("aeim,me->ai", T2, H)
    z += contract("amie,em->ai", w2, t)
    z -= contract("mnie,aemn->ai", 2 * U - U.swapaxes(0, 1), T)
    z -= contract("mi,am->ai", G, t)

    Z1 = contract("bmej,aemi->abij", X, T)
    ring = contract("bmje,aeim->abij", W, T2)
    ring -= Z1
    ring *= 0.5
    Z2 = contract("ae,ebij->abij", F, T)
    Z2 += ring
    Z2 -= Z1.swapaxes(2, 3)
    Z2 -= contract("mi,abmj->abij", G, T)
    Z2 -= contract("ijmb,am->abij", P, t)
    Z2 += contract("ejab,ei->abij", r, t)

    Z = v + contract("abef,efij->abij", y, tau)
    Z += contract("mnij,abmn->abij", Q, tau)
    Z += Z2
    Z += Z2.transpose(1, 0, 3, 2)
    Z /= fixed["d2"]

    return {"t_next": z / fixed["d1"], "T_next": Z, "E": np.asarray(np.vdot(v2, tau))}
