"""opt_einsum at its best: expressions compiled once, and constants laid out for them."""

from collections.abc import Callable

import numpy as np
from equations import Array, Arrays
from opt_einsum import contract_expression


class Precompiled:
    """Compiles each contraction at its first use. Only left operands may be constant."""

    def __init__(self, constants: Arrays) -> None:
        self.names = {id(array): name for name, array in constants.items()}
        self.compiled: dict[tuple[str, str], Callable[[Array, Array], Array]] = {}

    def __call__(self, subscripts: str, left: Array, right: Array, /) -> Array:
        key = (subscripts, self.names.get(id(left), ""))
        if key not in self.compiled:
            self.compiled[key] = self.compile(subscripts, left, right)
        return self.compiled[key](left, right)

    def compile(
        self, subscripts: str, left: Array, right: Array
    ) -> Callable[[Array, Array], Array]:
        first, second, result = subscripts.replace("->", ",").split(",")
        resident = None
        if id(left) in self.names:
            # As the matrix that tensordot wants, which it then does not copy.
            free = "".join(index for index in result if index in first)
            summed = "".join(index for index in second if index in first)
            resident = np.ascontiguousarray(np.einsum(f"{first}->{free}{summed}", left))
            first, left = free + summed, resident

        # The last operand gives the rows of the product, so this spares a transposition.
        step = -1 if result[0] in first else 1
        operands = ",".join([first, second][::step])
        shapes = [left.shape, right.shape][::step]
        expression = contract_expression(f"{operands}->{result}", *shapes)
        return lambda a, b: expression(
            *[a if resident is None else resident, b][::step]
        )
