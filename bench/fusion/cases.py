"""Each case of the fusion suite as NumPy and PyTorch users write it. The fastest form counts."""

from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

Array = TypeVar("Array")
Forms = dict[str, list[Callable[..., object]]]
EPSILON = 1e-5


def numpy_forms(np: ModuleType) -> Forms:
    def attention(Q: Array, K: Array, V: Array) -> Array:
        scores = (Q / Q.shape[1] ** 0.5) @ K.T
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        return (scores @ V) / scores.sum(axis=1, keepdims=True)

    def kernel_sum(x: Array, y: Array, w: Array) -> Array:
        squares = np.zeros((len(x), len(y)), x.dtype)
        for first, second in zip(x.T.copy(), y.T.copy(), strict=True):
            difference = first[:, None] - second
            difference *= difference
            squares += difference
        squares *= -0.5
        return np.exp(squares, out=squares) @ w

    def log_sum_exp(X: Array) -> Array:
        most = X.max(axis=1)
        shifted = X - most[:, None]
        return most + np.log(np.exp(shifted, out=shifted).sum(axis=1))

    def layer_norm(X: Array, gain: Array, bias: Array, W: Array) -> Array:
        centred = X - X.mean(axis=1, keepdims=True)
        squares = np.einsum("nd,nd->n", centred, centred)
        centred /= np.sqrt(squares / X.shape[1] + EPSILON)[:, None]
        centred *= gain
        centred += bias
        return centred @ W

    def centroids(X: Array, C: Array) -> Array:
        scores = X @ (-2 * C).T
        scores += (C * C).sum(axis=1)
        return np.einsum("nd,nd->n", X, X) + scores.min(axis=1)

    forms = (attention, kernel_sum, log_sum_exp, layer_norm, centroids)
    return {form.__name__: [form] for form in forms}


def torch_forms(torch: ModuleType) -> Forms:
    functional = torch.nn.functional

    def attention(Q: Array, K: Array, V: Array) -> Array:
        return torch.softmax((Q / Q.shape[1] ** 0.5) @ K.T, dim=1) @ V

    def flash_attention(Q: Array, K: Array, V: Array) -> Array:
        heads = (each[None, None] for each in (Q, K, V))
        return functional.scaled_dot_product_attention(*heads)[0, 0]

    def kernel_sum(x: Array, y: Array, w: Array) -> Array:
        return (w * torch.exp(-0.5 * ((x[:, None] - y) ** 2).sum(dim=2))).sum(dim=1)

    def kernel_sum_by_axis(x: Array, y: Array, w: Array) -> Array:
        pairs = zip(x.T.contiguous(), y.T.contiguous(), strict=True)
        squares = sum((first[:, None] - second) ** 2 for first, second in pairs)
        return (w * torch.exp(-0.5 * squares)).sum(dim=1)

    def log_sum_exp(X: Array) -> Array:
        return torch.logsumexp(X, dim=1)

    def layer_norm(X: Array, gain: Array, bias: Array, W: Array) -> Array:
        return functional.layer_norm(X, gain.shape, gain, bias, EPSILON) @ W

    def centroids(X: Array, C: Array) -> Array:
        scores = torch.addmm((C * C).sum(dim=1), X, C.T, alpha=-2)
        return (X * X).sum(dim=1) + scores.amin(dim=1)

    eager = {
        "attention": [attention, flash_attention],
        "kernel_sum": [kernel_sum, kernel_sum_by_axis],
        "log_sum_exp": [log_sum_exp],
        "layer_norm": [layer_norm],
        "centroids": [centroids],
    }

    def compiled(form: Callable[..., Array]) -> Callable[..., Array]:
        inner = torch.compile(form, dynamic=False)

        def call(**arrays: Array) -> Array:
            return inner(**arrays)

        call.__name__ = f"{form.__name__}, compiled"
        return call

    return {name: [*own, *map(compiled, own)] for name, own in eager.items()}
