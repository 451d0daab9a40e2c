"""What a suite's cases.py returns for each workload."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from opencl import Argument, Array

Shape = int | tuple[int, ...]


@dataclass
class Case:
    file: str  # the kernel in it has the file's name
    args: list[Argument]  # arrays become buffers; the result is the first argument
    global_size: tuple[int, ...]
    expected: Callable[[], ArrayLike]  # the result's leading elements, computed without OpenCL
    local_size: tuple[int, ...] | None = None
    options: str = ""
    tolerance: float = 1e-4  # on the relative 2-norm of the error


def uniform(shape: Shape, low: float = 0.0, high: float = 1.0, dtype: DTypeLike = np.float32) -> Array:
    return np.random.uniform(low, high, shape).astype(dtype)


def output(shape: Shape, dtype: DTypeLike = np.float32) -> Array:
    """A result array, poisoned so that an element left unwritten shows."""
    return np.full(shape, np.nan if np.issubdtype(dtype, np.floating) else 77, dtype)


def resized_suite(calls: dict[str, tuple[Any, ...]]) -> dict[str, Callable[[], Case]]:
    """Cases of bench/suite for a sibling folder. Each is the name of a function there, and its arguments."""
    suite = runpy.run_path(str(Path(__file__).parent / "suite" / "cases.py"))

    def make(function: str, *args: Any) -> Case:
        case: Case = suite[function](*args)
        return replace(case, file="../suite/" + case.file)

    return {name: partial(make, *call) for name, call in calls.items()}
