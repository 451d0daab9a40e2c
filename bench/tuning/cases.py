"""The slow kernels of docs/tuning.md, each before and after the remedy that the report gives."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import float32, int32

from case import Case, output, uniform

ITEMS = 1 << 17


def smooth(options: str) -> Case:
    x = uniform(ITEMS + 7)

    def expected() -> Any:
        return np.convolve(x, [1 / 8] * 8, "valid")

    return Case("smooth.cl", [output(ITEMS), x], (ITEMS,), expected, options=options)


def energy(options: str) -> Case:
    fields = uniform((16, ITEMS))
    particles = fields if options else np.ascontiguousarray(fields.T)

    def expected() -> Any:
        return fields[3] * fields[9] ** 2 / 2

    return Case("energy.cl", [output(ITEMS), particles, int32(ITEMS)], (ITEMS,), expected, options=options)


def axpy(options: str) -> Case:
    x, y = uniform(ITEMS), uniform(ITEMS)
    return Case(
        "axpy.cl", [output(ITEMS), x, y, float32(3), int32(1)], (ITEMS,), lambda: 3 * x + y, options=options
    )


def gain(options: str) -> Case:
    x = uniform(4 * ITEMS)
    frames = np.append(output(x.size), x)
    return Case(
        "gain.cl", [frames, int32(x.size), int32(0), float32(3)], (ITEMS,), lambda: 3 * x, options=options
    )


def logistic(options: str, steps: int = 50) -> Case:
    start = uniform(ITEMS, 0.1, 0.9)

    def expected() -> Any:
        x = start.astype(np.float64)
        for _ in range(steps):
            x = 2.9 * x * (1 - x)
        return x

    return Case("logistic.cl", [output(ITEMS), start, int32(steps)], (ITEMS,), expected, options=options)


CASES: dict[str, Callable[[], Case]] = {
    make.__name__ + suffix: partial(make, options)
    for make in (smooth, energy, axpy, gain, logistic)
    for suffix, options in (("", ""), ("_remedy", "-DREMEDY"))
}
