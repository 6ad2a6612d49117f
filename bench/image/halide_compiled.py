"""Halide pipelines that are autoscheduled once, kept as libraries, and called on NumPy arrays."""

import ast
import ctypes
import hashlib
import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import halide as hl
import numpy as np

AUTOSCHEDULERS = ["Mullapudi2016", "Adams2019", "Li2018"]

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
FOLDER = CACHE / "eggwright/peers/halide"
TYPES = {"float32": hl.Float(32), "float64": hl.Float(64), "uint8": hl.UInt(8)}
TARGET = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)

Arrays = dict[str, np.ndarray]
Algorithm = partial[hl.Func]


class Buffer(ctypes.Structure):
    """The halide_buffer_t of HalideRuntime.h."""

    _fields_ = [
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(ctypes.c_int32)),
        ("padding", ctypes.c_void_p),
    ]


def axes(array: np.ndarray, margin: int = 0) -> list[tuple[int, int, int]]:
    """The minimum, extent and stride of each axis, the innermost first."""
    return [
        (margin, extent, stride // array.itemsize)
        for extent, stride in zip(array.shape, array.strides)
    ][::-1]


def describe(array: np.ndarray, margin: int = 0) -> Buffer:
    numbers = [number for axis in axes(array, margin) for number in (*axis, 0)]
    return Buffer(
        host=array.ctypes.data,
        type_code=2 if array.dtype.kind == "f" else 1,
        type_bits=8 * array.itemsize,
        type_lanes=1,
        dimensions=array.ndim,
        dim=(ctypes.c_int32 * len(numbers))(*numbers),
    )


def fix_shape(image: hl.OutputImageParam, layout: list[tuple[int, int, int]]) -> None:
    """Our kernels are compiled for one shape, so Halide gets to know it too."""
    for axis, (first, extent, stride) in enumerate(layout):
        image.dim(axis).set_bounds(first, extent).set_stride(stride)
        image.dim(axis).set_estimate(first, extent)


def build(
    library: Path,
    algorithm: Algorithm,
    scheduler: str,
    inputs: Arrays,
    layout: list[tuple[int, int, int]],
) -> None:
    plugin = f"lib*/libautoschedule_{scheduler.lower()}.*"
    hl.load_plugin(str(next(Path(hl.install_dir()).glob(plugin))))
    images = {
        name: hl.ImageParam(TYPES[array.dtype.name], array.ndim, name)
        for name, array in inputs.items()
    }
    for name, image in images.items():
        fix_shape(image, axes(inputs[name]))
    shape = [extent + 2 * first for first, extent, _ in layout]
    output = algorithm(shape, **images)
    output.set_estimates([(first, extent) for first, extent, _ in layout])
    fix_shape(output.output_buffer(), layout)
    pipeline = hl.Pipeline(output)
    settings = {"parallelism": os.environ["HL_NUM_THREADS"]}
    chosen = pipeline.apply_autoscheduler(
        TARGET, hl.AutoschedulerParams(scheduler, settings)
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as work:
        code, linked = f"{work}/pipeline.o", f"{work}/pipeline.so"
        pipeline.compile_to_object(code, list(images.values()), "pipeline", TARGET)
        link = ["g++", "-shared", code, "-o", linked, "-pthread", "-ldl"]
        subprocess.run(link, check=True)
        library.with_suffix(".schedule").write_text(chosen.schedule_source)
        os.replace(linked, library)


def load(
    name: str,
    algorithm: Algorithm,
    scheduler: str,
    inputs: Arrays,
    output: np.ndarray,
    margin: int,
) -> Callable[[], None]:
    """A call that fills `output`, but for `margin` points on each side."""
    inner = output[tuple(slice(margin, extent - margin) for extent in output.shape)]
    layout = axes(inner, margin)
    sources = [__file__, inspect.getfile(algorithm.func)]
    facts = [
        [ast.dump(ast.parse(Path(source).read_text())) for source in sources],
        [(key, array.dtype.name, array.shape) for key, array in inputs.items()],
        [layout, version("halide"), str(TARGET), os.environ["HL_NUM_THREADS"]],
    ]
    digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    library = FOLDER / f"{name}-{scheduler}-{digest}.so"
    if not library.exists():
        print(f"Scheduling {name} with {scheduler}, once", file=sys.stderr)
        build(library, algorithm, scheduler, inputs, layout)
    pipeline = ctypes.CDLL(str(library)).pipeline
    buffers = [*map(describe, inputs.values()), describe(inner, margin)]
    pointers = [ctypes.pointer(buffer) for buffer in buffers]

    def call() -> None:
        if pipeline(*pointers) != 0:
            raise RuntimeError(f"{library} failed")

    return call
