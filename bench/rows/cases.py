"""Workloads in which each work-item walks memory of its own, where vectors across work-items may not pay."""

from collections.abc import Callable

import numpy as np
from numpy import float64, int32, uint8, uint32

from case import Case, output, uniform
from opencl import Argument, Array


def segment_starts(count: int) -> Array:
    return np.append(0, np.random.randint(1, 40, count).cumsum()).astype(int32)


def chunk_min(n: int = 1024, length: int = 1000) -> Case:
    x = uniform((n, length), 0, 1e9, int32)
    return Case("chunk_min.cl", [output(n, int32), x, int32(length)], (n,), lambda: x.min(1), tolerance=0)


def chunk_map(n: int = 1024, length: int = 1000) -> Case:
    x = uniform((n, length))
    return Case("chunk_map.cl", [output((n, length)), x, int32(length)], (n,), lambda: 3 * x + 1)


def row_differences(height: int = 1080, width: int = 1920) -> Case:
    a, b = (uniform((height, width), 0, 256, uint8) for _ in range(2))
    args: list[Argument] = [output(height, uint32), a, b, int32(width)]
    return Case("row_differences.cl", args, (height,), lambda: abs(a.astype(int32) - b).sum(1), tolerance=0)


def row_scan(height: int = 1024, width: int = 1000) -> Case:
    x = uniform((height, width))
    return Case("row_scan.cl", [output((height, width)), x, int32(width)], (height,), lambda: x.cumsum(1))


def pagerank(n: int = 1 << 16) -> Case:
    starts, shares = segment_starts(n), uniform(n, dtype=float64)
    sources = uniform(starts[-1], 0, n, int32)
    args: list[Argument] = [output(n, float64), starts, sources, shares]
    return Case(
        "pagerank.cl", args, (n,), lambda: 0.15 + 0.85 * np.add.reduceat(shares[sources], starts[:-1])
    )


def segment_max(n: int = 1 << 16) -> Case:
    starts = segment_starts(n)
    x = uniform(starts[-1], 0, 1e9, int32)
    args: list[Argument] = [output(n, int32), starts, x]
    return Case("segment_max.cl", args, (n,), lambda: np.maximum.reduceat(x, starts[:-1]), tolerance=0)


def segment_exp(n: int = 1 << 16) -> Case:
    starts = segment_starts(n)
    x = uniform(starts[-1])
    return Case(
        "segment_exp.cl", [output(n), starts, x], (n,), lambda: np.add.reduceat(np.exp(x), starts[:-1])
    )


def brighten(n: int = 1920 * 1080) -> Case:
    image = uniform((n, 3), 0, 256, uint8)
    args: list[Argument] = [output((n, 3), uint8), image, int32(40)]
    return Case("brighten.cl", args, (n,), lambda: np.minimum(image, 215) + 40, tolerance=0)


MAKERS: list[Callable[[], Case]] = [
    *(chunk_min, chunk_map, row_differences, row_scan),
    *(pagerank, segment_max, segment_exp, brighten),
]
CASES = {make.__name__: make for make in MAKERS}
