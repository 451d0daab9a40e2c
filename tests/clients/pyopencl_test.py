"""PyOpenCL builds and runs kernels on Weft: a user's, and its own generated ones."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

REVERSE = """
kernel void reverse_groups(global int* data, local int* tile) {
  size_t lid = get_local_id(0);
  tile[lid] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_size(0) - 1 - lid];
}
"""


class PyOpenCL(unittest.TestCase):
    def setUp(self) -> None:
        (platform,) = (platform for platform in cl.get_platforms() if platform.name == "Weft")
        self.context = cl.Context(platform.get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(self.context)

    def test_kernel_with_local_memory_builds_without_a_log(self) -> None:
        host = np.arange(10 * 37, dtype=np.int32).reshape(10, 37)
        data = cl_array.to_device(self.queue, host)
        program = cl.Program(self.context, REVERSE).build()
        self.assertEqual(program.get_build_info(self.context.devices[0], cl.program_build_info.LOG), "")
        program.reverse_groups(self.queue, (host.size,), (37,), data.data, cl.LocalMemory(4 * 37))
        np.testing.assert_array_equal(data.get(), host[:, ::-1])

    def test_array_arithmetic_and_reduction(self) -> None:
        host = np.arange(10_001, dtype=np.float64)
        x = cl_array.to_device(self.queue, host)
        np.testing.assert_array_equal((2 * x + x * x).get(), 2 * host + host * host)
        self.assertEqual(cl_array.sum(x).get(), host.sum())

    def test_source_error_names_the_line(self) -> None:
        with self.assertRaisesRegex(cl.RuntimeError, r"(?s)BUILD_PROGRAM_FAILURE.*:2:\d+.*undeclared"):
            cl.Program(self.context, "kernel void broken(global int* x) {\n  *x = missing;\n}").build()


if __name__ == "__main__":
    unittest.main()
