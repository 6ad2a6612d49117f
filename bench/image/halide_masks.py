"""sobel.image and harris.image in Halide.

An autoscheduler does not rewrite an algorithm, so each is given in several forms.
"""

import itertools
from collections.abc import Callable
from functools import partial

import halide as hl
from halide_compiled import Algorithm

x, y = hl.Var("x"), hl.Var("y")

Image = hl.Func | hl.ImageParam
Weights = list[float]
Conv = Callable[[str, hl.Func, Weights, Weights], hl.Func]

SMOOTH, DIFFERENCE, WINDOW = [1, 2, 1], [-1, 0, 1], [1, 1, 1]


def stage(name: str, value: hl.Expr) -> hl.Func:
    func = hl.Func(name)
    func[x, y] = value
    return func


def clamped(image: Image, shape: list[int]) -> hl.Func:
    return hl.BoundaryConditions.repeat_edge(image, [(0, n) for n in shape])


def weighted(terms: list[tuple[float, hl.Expr]]) -> hl.Expr:
    """Equal weights share one multiplication."""
    total = None
    for size in sorted({abs(weight) for weight, _ in terms} - {0}):
        added = [term for weight, term in terms if weight == size]
        group = sum(added[1:], added[0])
        for weight, term in terms:
            if weight == -size:
                group -= term
        scaled = group if size == 1 else group * hl.f32(size)
        total = scaled if total is None else total + scaled
    return total


def centred(weights: Weights) -> list[tuple[int, float]]:
    return list(enumerate(weights, -(len(weights) // 2)))


def whole(name: str, image: hl.Func, down: Weights, across: Weights) -> hl.Func:
    pairs = itertools.product(centred(down), centred(across))
    terms = [(u * v, image[x + q, y + p]) for (p, u), (q, v) in pairs]
    return stage(name, weighted(terms))


def rows_first(name: str, image: hl.Func, down: Weights, across: Weights) -> hl.Func:
    return whole(name, whole(f"{name}_x", image, [1], across), down, [1])


def columns_first(name: str, image: hl.Func, down: Weights, across: Weights) -> hl.Func:
    return whole(name, whole(f"{name}_y", image, down, [1]), [1], across)


def sobel(conv: Conv, shape: list[int], a: Image) -> hl.Func:
    source = clamped(a, shape)
    gx = conv("gx", source, SMOOTH, DIFFERENCE)[x, y]
    gy = conv("gy", source, DIFFERENCE, SMOOTH)[x, y]
    return stage("b", hl.sqrt(gx * gx + gy * gy))


def harris(conv: Conv, shape: list[int], a: Image) -> hl.Func:
    def summed(name: str, product: hl.Expr) -> hl.Expr:
        source = clamped(stage(name, product), shape)
        return conv(f"s{name}", source, WINDOW, WINDOW)[x, y]

    # The masks' divisors are powers of two, so one multiplication stands for all.
    smooth = conv("smooth", clamped(a, shape), SMOOTH, SMOOTH)
    blurred = clamped(stage("blurred", smooth[x, y] * hl.f32(1 / 16 / 8)), shape)
    ix = conv("ix", blurred, SMOOTH, DIFFERENCE)[x, y]
    iy = conv("iy", blurred, DIFFERENCE, SMOOTH)[x, y]
    sxx, syy, sxy = summed("xx", ix * ix), summed("yy", iy * iy), summed("xy", ix * iy)
    trace = sxx + syy
    return stage("response", sxx * syy - sxy * sxy - hl.f32(0.04) * trace * trace)


FORMS: dict[str, dict[str, Algorithm]] = {
    algorithm.__name__: {
        conv.__name__: partial(algorithm, conv)
        for conv in (whole, rows_first, columns_first)
    }
    for algorithm in (sobel, harris)
}
