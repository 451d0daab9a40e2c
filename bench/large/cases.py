"""The kernels of bench/suite, at sizes that fill a large GPU."""

from numpy import float32, float64

from case import resized_suite

CASES = resized_suite(
    {
        "bem_laplace_float": ("bem_laplace", float32, 8192, "", 1e-5),
        "bem_laplace_double": ("bem_laplace", float64, 4096, "-DDOUBLE", 1e-12),
        "gemm_naive": ("gemm", "gemm_naive.cl", (1, 1), None, 2048),
        "gemm_tiled": ("gemm", "gemm_tiled.cl", (1, 1), (16, 16), 2048),
        "gemm_float16": ("gemm", "gemm_float16.cl", (16, 4), None, 3072),
        "nbody_tiled": ("nbody_tiled", 1 << 16),
        "nbody_float8": ("nbody_float8", 1 << 17),
        "helmholtz": ("helmholtz", 1 << 15),
        "black_scholes": ("black_scholes", 1 << 24),
        "reduce": ("reduce", 1 << 25),
        "scan": ("scan", 1 << 24),
        "spmv": ("spmv", 1 << 19),
        "transpose": ("transpose", 4096),
        "half2_polynomial": ("half2_polynomial", 1 << 23),
        "triad": ("triad", 1 << 27),
        "hash_rounds": ("hash_rounds", 1 << 23),
    }
)
