"""The workloads: inputs, launch sizes, and each result computed by NumPy."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32, float64, int32, uint32
from numpy.typing import DTypeLike

from case import Case, output, uniform
from opencl import Argument, Array, Local


def bem_laplace(dtype: DTypeLike, n: int, options: str, tolerance: float) -> Case:
    p, q = uniform((n, 3, 4), dtype=dtype), uniform((n, 3, 4), 2, 3, dtype)
    nodes, weights = uniform((6, 2), 0, 0.5, dtype), uniform(6, dtype=dtype)

    def sample(triangles: Array) -> tuple[Array, Array]:
        t = triangles[..., :3].astype(float64)
        edges = t[:, 1:] - t[:, :1]
        return t[:, :1] + nodes @ edges, np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)

    def expected() -> Any:
        (x, x_area), (y, y_area) = sample(p[:16]), sample(q)
        r = np.linalg.norm(x[:, None, :, None] - y[None, :, None, :], axis=-1)
        return (np.outer(weights, weights) / r).sum((2, 3)) * np.outer(x_area, y_area) / (4 * np.pi)

    args: list[Argument] = [output((n, n), dtype), p, q, nodes, weights, int32(n)]
    return Case("bem_laplace.cl", args, (n, n), expected, options="-DNODES=6 " + options, tolerance=tolerance)


def nbody_tiled(n: int = 8192) -> Case:
    bodies = uniform((n, 4))

    def expected() -> Any:
        d = bodies[None].astype(float64) - bodies[:128, None]
        d[..., 3] = 0
        return (d * (bodies[:, 3] * ((d * d).sum(2) + 0.01) ** -1.5)[..., None]).sum(1)

    args: list[Argument] = [output((n, 4)), bodies, Local(128 * 16), int32(n), float32(0.01)]
    return Case("nbody_tiled.cl", args, (n,), expected, (128,))


def nbody_float8(n: int = 8192) -> Case:
    *xyz, mass = (uniform(n) for _ in range(4))

    def expected() -> Any:
        return -(mass / np.sqrt(sum((v.astype(float64) - v[:128, None]) ** 2 for v in xyz) + 0.01)).sum(1)

    return Case("nbody_float8.cl", [output(n), *xyz, mass, int32(n), float32(0.01)], (n // 8,), expected)


def helmholtz(n: int = 2048) -> Case:
    targets, sources = uniform((n, 3), dtype=float64), uniform((n, 3), 2, 3, float64)

    def expected() -> Any:
        r = np.linalg.norm(targets[:128, None] - sources, axis=2)
        return (np.exp(9j * r) / r).sum(1).view(float64)

    args: list[Argument] = [output((n, 2), float64), targets, sources, int32(n), float64(9)]
    return Case("helmholtz.cl", args, (n,), expected, tolerance=1e-11)


def gemm(
    file: str, block: tuple[int, int] = (1, 1), local_size: tuple[int, int] | None = None, n: int = 768
) -> Case:
    a, b = uniform((n, n), -1), uniform((n, n), -1)
    return Case(
        file, [output((n, n)), a, b, int32(n)], (n // block[0], n // block[1]), lambda: a @ b, local_size
    )


def gemv_columns(n: int = 4000) -> Case:
    a, x = uniform((n, n), -1), uniform(n, -1)
    return Case("gemv_columns.cl", [output(n), a, x, int32(n)], (4096,), lambda: x @ a, (256,))


def black_scholes(n: int = 1 << 21) -> Case:
    spot, strike, years = uniform(n, 5, 30), uniform(n, 1, 100), uniform(n, 0.25, 10)

    def expected() -> Any:
        s, k, t = (v[:20000].astype(float64) for v in (spot, strike, years))
        cdf = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)
        spread = 0.3 * np.sqrt(t)
        d = (np.log(s / k) + 0.02 * t) / spread + spread / 2
        return s * cdf(d) - k * np.exp(-0.02 * t) * cdf(d - spread)

    return Case(
        "black_scholes.cl", [output(n), spot, strike, years, float32(0.02), float32(0.3)], (n,), expected
    )


def mandelbrot(width: int = 1024, height: int = 512, limit: int = 256) -> Case:
    pixel = float32(2.5 / width)

    def expected() -> Any:
        c = np.arange(width) * pixel - 2 + 1j * (np.arange(48)[:, None] * pixel - 0.25)
        z, steps = np.zeros_like(c), np.zeros(c.shape)
        for _ in range(limit):
            inside = abs(z) <= 2
            z, steps = np.where(inside, z * z + c, z), steps + inside
        return steps

    args: list[Argument] = [output((height, width), int32), pixel, int32(limit)]
    return Case("mandelbrot.cl", args, (width, height), expected, tolerance=0.02)


def stencil(n: int = 1000) -> Case:
    grid = uniform((n, n))

    def expected() -> Any:
        p = np.pad(grid, 1, "edge")
        return 0.2 * (grid + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])

    return Case("stencil.cl", [output((n, n)), grid, int32(n), int32(n)], (1008, 1008), expected, (16, 16))


def reduce(n: int = 1 << 22) -> Case:
    x = uniform((n // 256, 256))
    return Case("reduce.cl", [output(n // 256), x, Local(1024)], (n,), lambda: x.sum(1), (256,))


def scan(n: int = 1 << 21) -> Case:
    x = uniform((n // 256, 256), 0, 100, int32)
    return Case("scan.cl", [output(n, int32), x, Local(1024)], (n,), lambda: x.cumsum(1), (256,), tolerance=0)


def histogram(n: int = 1 << 23) -> Case:
    data = np.random.randint(0, 256, n, np.uint8)
    args: list[Argument] = [np.zeros(256, uint32), data, uint32(n)]
    return Case("histogram.cl", args, (16384,), lambda: np.bincount(data), (256,), tolerance=0)


def spmv(n: int = 1 << 17) -> Case:
    lengths = np.random.randint(1, 40, n)
    starts = np.append(0, lengths.cumsum()).astype(int32)
    columns = ((np.repeat(np.arange(n), lengths) + np.random.randint(-500, 500, starts[-1])) % n).astype(
        int32
    )
    values, x = uniform(starts[-1]), uniform(n)
    args: list[Argument] = [output(n), starts, columns, values, x]
    return Case("spmv.cl", args, (n,), lambda: np.add.reduceat(values * x[columns], starts[:-1]))


def transpose(n: int = 2000) -> Case:
    a = uniform((n, n))
    return Case("transpose.cl", [output((n, n)), a, int32(n)], (n, n), lambda: a.T, (16, 16), tolerance=0)


def half2_polynomial(n: int = 1 << 21) -> Case:
    x = uniform(2 * n, dtype=np.float16)
    args: list[Argument] = [output(2 * n, np.float16), x]
    return Case("half2_polynomial.cl", args, (n,), lambda: np.polyval([0.25, 0.5, 1, 1], x), tolerance=1e-3)


def triad(n: int = 1 << 24) -> Case:
    b, c = uniform(n), uniform(n)
    return Case("triad.cl", [output(n), b, c, float32(3)], (n,), lambda: b + 3 * c)


def hash_rounds(n: int = 1 << 18, rounds: int = 80) -> Case:
    keys = np.random.randint(0, 1 << 32, n, uint32)

    def expected() -> Any:
        a = keys[:4096]
        b, w = np.full_like(a, 0x9E3779B9), [a * uint32(2 * i + 1) + uint32(i) for i in range(16)]
        for r in range(rounds):
            m = w[(r + 1) & 15]
            w[r & 15] += (m << 7 | m >> 25) ^ (w[(r + 9) & 15] >> 3)
            a, b = (a << 5 | a >> 27) + (b & ~a | w[r & 15] & a) + w[r & 15], a
        return a ^ b

    return Case("hash_rounds.cl", [output(n, uint32), keys, int32(rounds)], (n,), expected, tolerance=0)


CASES: dict[str, Callable[[], Case]] = {
    "bem_laplace_float": lambda: bem_laplace(float32, 1536, "", 1e-5),
    "bem_laplace_double": lambda: bem_laplace(float64, 1024, "-DDOUBLE", 1e-12),
    "gemm_naive": lambda: gemm("gemm_naive.cl"),
    "gemm_tiled": lambda: gemm("gemm_tiled.cl", local_size=(16, 16)),
    "gemm_float16": lambda: gemm("gemm_float16.cl", block=(16, 4)),
    "nbody_tiled": nbody_tiled,
    "nbody_float8": nbody_float8,
    "helmholtz": helmholtz,
    "gemv_columns": gemv_columns,
    "black_scholes": black_scholes,
    "mandelbrot": mandelbrot,
    "stencil": stencil,
    "reduce": reduce,
    "scan": scan,
    "histogram": histogram,
    "spmv": spmv,
    "transpose": transpose,
    "half2_polynomial": half2_polynomial,
    "triad": triad,
    "hash_rounds": hash_rounds,
}
