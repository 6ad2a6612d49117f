"""The bilateral filter of examples/image/stencils.ts in Halide, unrolled and as a reduction."""

import itertools
import math
from functools import partial

import halide as hl
from halide_compiled import Algorithm

SIGMA = 2
x, y = hl.Var("x"), hl.Var("y")


def likeness(similarity: hl.ImageParam, a: hl.Expr, b: hl.Expr) -> hl.Expr:
    """The clamp is what Halide needs to know that the table is not overrun."""
    return similarity[hl.clamp(hl.i32(hl.abs(a - b)), 0, 255)]


def unrolled(
    radius: int, shape: list[int], picture: hl.ImageParam, similarity: hl.ImageParam
) -> hl.Func:
    total, weights = hl.f32(0), hl.f32(0)
    for p, q in itertools.product(range(-radius, radius + 1), repeat=2):
        value = picture[x + q, y + p]
        nearness = hl.f32(math.exp(-(p * p + q * q) / (2 * SIGMA**2)))
        weight = nearness * likeness(similarity, value, picture[x, y])
        total, weights = total + weight * value, weights + weight
    out = hl.Func("out")
    out[x, y] = total / weights
    return out


def reduction(
    radius: int, shape: list[int], picture: hl.ImageParam, similarity: hl.ImageParam
) -> hl.Func:
    nearness, sums, out = hl.Func("nearness"), hl.Func("sums"), hl.Func("out")
    nearness[x, y] = hl.exp(-hl.f32(x * x + y * y) / hl.f32(2 * SIGMA**2))
    window = hl.RDom([(-radius, 2 * radius + 1)] * 2)
    value = picture[x + window.x, y + window.y]
    weight = nearness[window.x, window.y] * likeness(similarity, value, picture[x, y])
    sums[x, y] = (hl.f32(0), hl.f32(0))
    sums[x, y] = (sums[x, y][0] + weight * value, sums[x, y][1] + weight)
    out[x, y] = sums[x, y][0] / sums[x, y][1]
    return out


FORMS: dict[str, dict[str, Algorithm]] = {
    f"bilateral{radius}": {
        form.__name__: partial(form, radius) for form in (unrolled, reduction)
    }
    for radius in (1, 2, 3)
}
