"""NumPy or PyTorch on the arrays that bench/fusion/index.ts sends."""

import statistics
from pathlib import Path

import numpy as np
from cases import numpy_forms, torch_forms
from peer_process import Shapes, serve, timed, write_arrays

TRIAL_CALLS = 5


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def use(self, library: str) -> str:
        if library == "numpy":
            self.forms, self.wrap = numpy_forms(np), np.asarray
            return f"NumPy {np.__version__}"
        import torch
        from torch._inductor.cpu_vec_isa import pick_vec_isa

        if not pick_vec_isa():
            raise RuntimeError("torch.compile cannot vectorize here")
        torch.set_grad_enabled(False)
        self.forms, self.wrap = torch_forms(torch), torch.from_numpy
        return f"PyTorch {torch.__version__}"

    def prepare(self, name: str, shapes: Shapes) -> str:
        """Picks the fastest form of a case, and gives its name."""
        self.arrays = {
            key: np.fromfile(self.folder / f"{key}.raw", np.float32).reshape(shape)
            for key, shape in shapes.items()
        }
        self.inputs = {key: self.wrap(array) for key, array in self.arrays.items()}
        self.name = name.replace("-", "_")
        seconds = {}
        for form in self.forms[self.name]:
            self.form = form
            seconds[form] = statistics.median(self.time(1 + TRIAL_CALLS)[1:])
        self.form = min(seconds, key=seconds.__getitem__)
        return self.form.__name__

    def time(self, calls: int) -> list[float]:
        return timed(lambda: self.form(**self.inputs), calls)

    def result(self) -> Shapes:
        """Of the form that is timed, in double precision like the next."""
        result = np.asarray(self.form(**self.inputs), np.float64)
        return write_arrays(self.folder, result=result)

    def reference(self) -> Shapes:
        [form] = numpy_forms(np)[self.name]
        exact = {key: array.astype(np.float64) for key, array in self.arrays.items()}
        return write_arrays(self.folder, result=form(**exact))


if __name__ == "__main__":
    serve(Peer)
