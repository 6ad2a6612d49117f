"""Calls any emitted plan through ctypes. The library itself says what its struct holds."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

Arrays = Mapping[str, np.ndarray]


def _struct(fields: list[tuple[str, type]]) -> type[ctypes.Structure]:
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


class Plan:
    """A prepared plan. Arrays and ranges have the names that the equations give them."""

    def __init__(
        self, path: str, name: str, constants: Arrays, extents: Mapping[str, int]
    ) -> None:
        library = ctypes.CDLL(str(Path(path).resolve()))
        describe, prepare, self._run, self._release = (
            library[f"{name}_{action}"]
            for action in ("describe", "prepare_as", "run", "release")
        )
        describe.restype = prepare.restype = self._run.restype = ctypes.c_char_p
        self._release.restype = None
        description = json.loads(describe())
        if description["device"] != "cpu":
            raise ValueError(f"{path} takes arrays on a GPU, where NumPy has none")
        self._arrays = description["arrays"]
        self._type = {"f64": np.float64, "f32": np.float32}[description["type"]]
        self._rank = description["rank"]
        self._extents = {
            it["member"]: extents[it["name"]] for it in description["extents"]
        }

        array = _struct(
            [("data", ctypes.c_void_p), ("shape", ctypes.c_int64 * self._rank)]
        )
        ranges = _struct([(member, ctypes.c_int64) for member in self._extents])
        members = [(it["member"], array) for it in self._arrays]
        self._arguments = _struct([("extents", ranges), *members])(
            ranges(**self._extents)
        )

        # The plan reads the constants where they lie, so they must stay alive.
        self._constants = self._fill("constant", constants)
        self._plan = ctypes.c_void_p()
        signature = description["signature"].encode()
        self._check(
            prepare(signature, ctypes.byref(self._plan), ctypes.byref(self._arguments))
        )

    def run(self, inputs: Arrays) -> dict[str, np.ndarray]:
        """Gives new arrays for the outputs."""
        empty = {
            it["name"]: np.empty(
                [self._extents.get(n, n) for n in it["shape"]], self._type
            )
            for it in self._arrays
            if it["role"] == "output"
        }
        _alive = self._fill("input", inputs)
        outputs = self._fill("output", empty)
        self._check(self._run(self._plan, ctypes.byref(self._arguments)))
        return outputs

    def close(self) -> None:
        """Frees the workspace."""
        self._release(self._plan)
        self._plan = ctypes.c_void_p()

    def _fill(self, role: str, given: Arrays) -> dict[str, np.ndarray]:
        """Points the members of one role at arrays in C order, and returns those."""
        held = {}
        for it in (it for it in self._arrays if it["role"] == role):
            name = it["name"]
            array = np.asarray(given[name]).astype(
                self._type, "C", "same_kind", copy=False
            )
            if array.ndim != len(it["shape"]):
                raise ValueError(
                    f"{name} has {array.ndim} modes, but must have {len(it['shape'])}"
                )
            member = getattr(self._arguments, it["member"])
            member.data, member.shape = array.ctypes.data, array.shape
            held[name] = array
        return held

    @staticmethod
    def _check(error: bytes | None) -> None:
        if error is not None:
            raise ValueError(error.decode())
