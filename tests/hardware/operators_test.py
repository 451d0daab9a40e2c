"""The logic of each floating-point operator against NumPy, and the maths functions within OpenCL's limits."""

import os
import unittest
from fractions import Fraction

import numpy as np
import pyopencl as cl

os.environ.update(WEFT_DEVICES="fpga", WEFT_SIMULATOR_OPTIMISE="0", PYOPENCL_NO_CACHE="1")
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices())
QUEUE = cl.CommandQueue(CONTEXT)
TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}


def evaluate(kind, expressions, operands, options):
    """Each expression of x, y and z, for each column of the operands."""
    stores = "".join(f"out[i * {len(expressions)} + {k}] = {text};" for k, text in enumerate(expressions))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global const {kind}* restrict in, global {kind}* restrict out, int n) {{
          for (int i = 0; i < n; ++i) {{
            {kind} x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2]; {stores} }} }}"""
    results = np.zeros((operands.shape[1], len(expressions)), TYPES[kind])
    buffers = [
        cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (operands.T.copy(), results)
    ]
    cl.Program(CONTEXT, source).build(options).k(QUEUE, (1,), None, *buffers, np.int32(len(results)))
    cl.enqueue_copy(QUEUE, results, buffers[1])
    return results.T


def hard_operands(dtype, count=3000):
    """Any bits, special values, numbers near each other with few bits set, and sums that cancel."""
    random, info = np.random.default_rng(1), np.finfo(dtype)
    bits = random.integers(0, 1 << info.bits, (3, count), dtype=f"u{info.bits // 8}").view(dtype)
    special = np.array(
        [0, 0.5, 1, 1.5, 2.5, info.tiny, info.smallest_subnormal, info.max, np.inf, np.nan], dtype
    )
    grid = np.reshape(np.meshgrid(*[np.concatenate([special, -special])] * 3), (3, -1))
    digits = 1 + np.ldexp(random.integers(0, 8, (3, count)), -random.integers(1, info.nmant + 1, (3, count)))
    scale = random.choice([0, 0, info.minexp // 2, info.minexp, info.maxexp // 2], (3, count))
    powers = random.integers(-info.nmant - 3, info.nmant + 3, (3, count)) + scale
    near = (np.ldexp(digits, powers) * random.choice([-1, 1], (3, count))).astype(dtype)
    cancelling = np.stack([near[0], near[1], -(near[0] * near[1])])
    return np.concatenate([bits, grid, near, cancelling], axis=1)


def fused(x, y, z):
    """Rounded once, by exact arithmetic."""
    dtype, info = type(x), np.finfo(type(x))
    if not np.isfinite([x, y, z]).all():
        return z if np.isfinite([x, y]).all() else x * y + z
    exact = Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
    if exact == 0:
        return x * y + z
    power = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    power = max(power - (abs(exact) < Fraction(2) ** power), info.minexp) - info.nmant
    return np.copysign(
        dtype(np.ldexp(float(round(exact / Fraction(2) ** power)), power)), dtype(1 if exact > 0 else -1)
    )


def saturated(x, integer):
    limits = np.iinfo(integer)
    return np.array(
        [0 if np.isnan(v) else int(min(max(float(v), limits.min), limits.max)) for v in x], integer
    )


class Operators(unittest.TestCase):
    @np.errstate(all="ignore")
    def check_gates(self, kind):
        dtype = TYPES[kind]
        x, y, z = operands = hard_operands(dtype)
        wanted = {
            "x + y": x + y,
            "x - z": x - z,
            "x * y": x * y,
            "x / y": x / y,
            "sqrt(x)": np.sqrt(x),
            "fma(x, y, z)": np.array([fused(*row) for row in operands.T], dtype),
            "floor(x)": np.floor(x),
            "ceil(x)": np.ceil(x),
            "trunc(x)": np.trunc(x),
            "rint(x)": np.rint(x),
            "round(x)": np.where(abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x)),
            f"fmin(x, y) + ({kind})0": np.fmin(x + 0, y + 0) + dtype(0),
            "(x < y) + 2 * (x == z) + 4 * !(x <= z)": (x < y) + 2 * (x == z) + 4 * ~(x <= z),
            "(half)x": x.astype(np.float16),
            "(float)x": x.astype(np.float32),
            "convert_int_sat(x)": saturated(x, np.int32),
            "convert_ulong_sat(x)": saturated(x, np.uint64),
        }
        results = evaluate(kind, list(wanted), operands, "--simulate=gates")
        for (text, expected), got in zip(wanted.items(), results, strict=True):
            expected, bits = expected.astype(dtype), f"u{got.itemsize}"
            wrong = (got.view(bits) != expected.view(bits)) & ~(np.isnan(got) & np.isnan(expected))
            with self.subTest(text):
                self.assertFalse(
                    wrong.any(), f"{operands.T[wrong][:3]} give {got[wrong][:3]}, not {expected[wrong][:3]}"
                )

    def test_half(self):
        self.check_gates("half")

    def test_float(self):
        self.check_gates("float")

    def test_double(self):
        self.check_gates("double")

    def test_maths_functions(self):
        random = np.random.default_rng(2)
        operands = (random.uniform(0.01, 9, (3, 300)) * [[1], [-1], [1e7]]).astype(np.float32)
        x, y, z = operands.astype(np.float64)
        wanted = {
            "exp(y)": (np.exp(y), 3),
            "log(x)": (np.log(x), 3),
            "log2(z)": (np.log2(z), 3),
            "sin(z)": (np.sin(z), 4),
            "cos(y)": (np.cos(y), 4),
            "tanh(y)": (np.tanh(y), 5),
            "atan2(y, x)": (np.arctan2(y, x), 6),
            "rsqrt(x)": (1 / np.sqrt(x), 2),
            "pow(x, y)": (x**y, 16),
        }
        results = evaluate("float", list(wanted), operands, "--simulate --clock=100")
        for (text, (expected, limit)), got in zip(wanted.items(), results, strict=True):
            with self.subTest(text):
                self.assertLessEqual(
                    (abs(got - expected) / np.spacing(abs(expected).astype("f"))).max(), limit
                )


if __name__ == "__main__":
    unittest.main()
