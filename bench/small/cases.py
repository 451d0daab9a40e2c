"""The kernels of bench/suite, at sizes that an interpreter can finish."""

from numpy import float32, float64

from case import resized_suite

CASES = resized_suite(
    {
        "bem_laplace_float": ("bem_laplace", float32, 64, "", 1e-5),
        "bem_laplace_double": ("bem_laplace", float64, 64, "-DDOUBLE", 1e-12),
        "gemm_naive": ("gemm", "gemm_naive.cl", (1, 1), None, 64),
        "gemm_tiled": ("gemm", "gemm_tiled.cl", (1, 1), (16, 16), 64),
        "gemm_float16": ("gemm", "gemm_float16.cl", (16, 4), None, 128),
        "nbody_tiled": ("nbody_tiled", 512),
        "nbody_float8": ("nbody_float8", 512),
        "helmholtz": ("helmholtz", 256),
        "gemv_columns": ("gemv_columns", 400),
        "black_scholes": ("black_scholes", 1 << 15),
        "mandelbrot": ("mandelbrot", 128, 64),
        "stencil": ("stencil", 200),
        "reduce": ("reduce", 1 << 15),
        "scan": ("scan", 1 << 14),
        "histogram": ("histogram", 1 << 16),
        "spmv": ("spmv", 1 << 12),
        "transpose": ("transpose", 160),
        "half2_polynomial": ("half2_polynomial", 1 << 15),
        "triad": ("triad", 1 << 17),
        "hash_rounds": ("hash_rounds", 1 << 12),
    }
)
