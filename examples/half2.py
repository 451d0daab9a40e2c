"""Runs half2.cl on NumPy's 16-bit floats, and checks that each result is rounded only once."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

platform = next(platform for platform in cl.get_platforms() if platform.name == "Weft")
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
program = cl.Program(queue.context, Path(__file__).with_suffix(".cl").read_text()).build()

pairs = np.random.default_rng(1).normal(size=(100_000, 2)).astype(np.float16)
scale, shift = np.array([[0.3, 7.1], [1.5, -0.2]], np.float16)
values = cl_array.to_device(queue, pairs)
program.scale_and_shift(queue, (len(pairs),), None, values.data, scale, shift)
np.testing.assert_array_equal(values.get(), (pairs.astype(np.float64) * scale + shift).astype(np.float16))
print(f"All {pairs.size} results are exact to the last bit of a half")
