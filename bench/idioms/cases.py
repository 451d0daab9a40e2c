"""Workloads in the manner of Rodinia, Parboil, PolyBench, SHOC and image processing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32, float64, int32, uint8, uint16, uint32
from numpy.lib.stride_tricks import sliding_window_view as windows

from case import Case, output, uniform
from opencl import Argument, Local


def hotspot(n: int = 1022) -> Case:
    heat, power = uniform((n, n)), uniform((n, n))

    def expected() -> Any:
        p = np.pad(heat, 1)
        return heat + 0.1 * (power + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * heat)

    items = -(-n // 14) * 16
    return Case("hotspot.cl", [output((n, n)), heat, power, int32(n)], (items, items), expected, (16, 16))


def kmeans(n: int = 100_000, clusters: int = 12, features: int = 34) -> Case:
    # Small whole numbers make every distance exact, and so every choice.
    points, centres = (np.floor(uniform(shape, 0, 64)) for shape in ((features, n), (clusters, features)))

    def expected() -> Any:
        return ((points.T[:4096, None] - centres) ** 2).sum(2).argmin(1)

    args: list[Argument] = [output(n, int32), points, centres, int32(n), int32(clusters), int32(features)]
    return Case("kmeans.cl", args, (-(-n // 256) * 256,), expected, (256,), tolerance=0)


def pathfinder(columns: int = 1 << 15, rows: int = 100) -> Case:
    wall = uniform((rows, columns // 256, 256), 0, 10, int32)

    def expected() -> Any:
        cost = wall[0]
        for row in wall[1:]:
            cost = windows(np.pad(cost, ((0, 0), (1, 1)), "edge"), 3, 1).min(2) + row
        return cost

    args: list[Argument] = [output(columns, int32), wall, Local(1024), int32(rows)]
    return Case("pathfinder.cl", args, (columns,), expected, (256,), tolerance=0)


def nearest(n: int = 1_000_000) -> Case:
    places = uniform((n, 2), 0, 90)
    args: list[Argument] = [output(n), places, int32(n), float32(30), float32(60)]
    return Case("nearest.cl", args, (-(-n // 64) * 64,), lambda: np.hypot(*(places - (30, 60)).T), (64,))


def mri_q(n: int = 1 << 14, count: int = 512) -> Case:
    voxels, samples = uniform((3, n), -0.5, 0.5), uniform((count, 4), 0, 8)

    def expected() -> Any:
        phases = 2 * np.pi * voxels[:, :256].T.astype(float64) @ samples[:, :3].T
        return (np.exp(1j * phases) @ samples[:, 3]).view(float64)

    return Case("mri_q.cl", [output((n, 2)), *voxels, samples, int32(count)], (n,), expected, (256,))


def cutoff_potential(n: int = 256, count: int = 1000) -> Case:
    atoms = uniform((count, 4)) * np.array([128, 128, 8, 1], float32) + np.array([0, 0, 0.5, 0], float32)

    def expected() -> Any:
        y, x = np.mgrid[:8, :n, :1][:2] * 0.5
        r2 = (atoms[:, 0] - x) ** 2 + (atoms[:, 1] - y) ** 2 + atoms[:, 2] ** 2
        return (atoms[:, 3] / np.sqrt(r2) * np.maximum(1 - r2 / 576, 0) ** 2).sum(2)

    args: list[Argument] = [output((n, n)), atoms, int32(count), float32(0.5), float32(576)]
    return Case("cutoff_potential.cl", args, (n, n), expected, (8, 8))


def gemv_rows(n: int = 2000) -> Case:
    a, x = uniform((n, n), -1), uniform(n, -1)
    return Case("gemv_rows.cl", [output(n), a, x, int32(n)], (2048,), lambda: a @ x, (256,))


def syrk(n: int = 384, m: int = 400) -> Case:
    c, a = uniform((n, n)), uniform((n, m), -1)
    args: list[Argument] = [c, a, float32(1.5), float32(0.5), int32(n), int32(m)]
    return Case("syrk.cl", args, (n, n), lambda: 0.5 * c + 1.5 * a @ a.T, (32, 8))


def jacobi3d(n: int = 128) -> Case:
    grid = uniform((n, n, n))

    def expected() -> Any:
        around = sum(np.roll(grid, step, axis) for step in (-1, 1) for axis in range(3))
        result = grid.copy()
        result[1:-1, 1:-1, 1:-1] = (0.4 * grid + 0.1 * around)[1:-1, 1:-1, 1:-1]
        return result

    return Case("jacobi3d.cl", [output((n, n, n)), grid, int32(n)], (n, n, n), expected, (32, 4, 1))


def lennard_jones(n: int = 24576, per_atom: int = 128) -> Case:
    positions = uniform((n, 4), 0, 4)
    neighbours = ((np.arange(n) + np.random.randint(1, 400, (per_atom, n))) % n).astype(int32)

    def expected() -> Any:
        d = (positions[:512].astype(float64) - positions[neighbours[:, :512]]) * (1, 1, 1, 0)
        r2 = (d * d).sum(2, keepdims=True) + 0.1
        return (d * (r2 < 16) * r2**-4 * (1.5 * r2**-3 - 2)).sum(0)

    args: list[Argument] = [output((n, 4)), positions, neighbours, int32(per_atom), float32(16)]
    return Case("lennard_jones.cl", args, (n,), expected, (128,))


def bitonic(n: int = 1 << 19) -> Case:
    keys = np.random.randint(0, 1 << 32, (n // 256, 256), uint32)
    args: list[Argument] = [output(n, uint32), keys, Local(1024)]
    return Case("bitonic.cl", args, (n,), lambda: np.sort(keys), (256,), tolerance=0)


def sobel(width: int = 1920, height: int = 1080) -> Case:
    image = np.random.randint(0, 100, (height, width), uint8)

    def expected() -> Any:
        patches, taps = windows(image.astype(int32), (3, 3)), np.outer([1, 2, 1], [-1, 0, 1])
        strength = sum(abs(np.einsum("yxij,ij->yx", patches, kernel)) for kernel in (taps, taps.T))
        return np.pad(np.minimum(strength, 255), 1)

    args: list[Argument] = [output((height, width), uint8), image, int32(width), int32(height)]
    return Case("sobel.cl", args, (width, height), expected, (16, 8), tolerance=0)


def blur(width: int = 1280, height: int = 720, radius: int = 3) -> Case:
    image, weights = uniform((height, width)), uniform((2 * radius + 1, 2 * radius + 1))

    def expected() -> Any:
        return np.einsum("yxij,ij->yx", windows(np.pad(image, radius, "edge"), weights.shape)[:32], weights)

    args: list[Argument] = [output(image.shape), image, weights, int32(radius), int32(width), int32(height)]
    return Case("blur.cl", args, (width, height), expected)


def greyscale(n: int = 1920 * 1080) -> Case:
    pixels = np.random.randint(0, 256, (n, 4), uint8)

    def expected() -> Any:
        return np.rint(255 * (pixels[:50000, :3] @ (0.299, 0.587, 0.114) / 255) ** 0.45)

    return Case("greyscale.cl", [output(n, uint8), pixels, float32(0.45)], (n,), expected, tolerance=1e-3)


def bilateral(width: int = 1024, height: int = 512) -> Case:
    image = uniform((height + 4, width + 4))

    def expected() -> Any:
        patches, squares = windows(image.astype(float64), (5, 5))[:32], np.arange(-2, 3) ** 2
        steps = patches - patches[..., 2:3, 2:3]
        weights = np.exp(-0.2 * np.add.outer(squares, squares) - 8 * steps**2)
        return (weights * patches).sum((2, 3)) / weights.sum((2, 3))

    args: list[Argument] = [output((height, width)), image, float32(0.2), float32(8)]
    return Case("bilateral.cl", args, (width, height), expected, (16, 16))


def median(width: int = 1920, height: int = 1080) -> Case:
    image = np.random.randint(0, 1 << 16, (height + 2, width + 2), uint16)

    def expected() -> Any:
        return np.median(windows(image, (3, 3))[:32], (2, 3))

    return Case("median.cl", [output((height, width), uint16), image], (width, height), expected, tolerance=0)


MAKERS: list[Callable[[], Case]] = [
    *(hotspot, kmeans, pathfinder, nearest, mri_q, cutoff_potential, gemv_rows, syrk),
    *(jacobi3d, lennard_jones, bitonic, sobel, blur, greyscale, bilateral, median),
]
CASES = {make.__name__: make for make in MAKERS}
