"""Multiplies two matrices with PyOpenCL and a plain kernel, and checks the product against NumPy's."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

SOURCE = """
kernel void multiply(global float* c, global const float* a, global const float* b) {
  int column = get_global_id(0), row = get_global_id(1), n = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
"""

platform = next(platform for platform in cl.get_platforms() if platform.name == "Weft")
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
multiply = cl.Program(queue.context, SOURCE).build().multiply

a, b = np.random.default_rng(1).random((2, 512, 512), dtype=np.float32)
c = cl_array.empty(queue, a.shape, np.float32)
multiply(queue, c.shape, None, c.data, cl_array.to_device(queue, a).data, cl_array.to_device(queue, b).data)
np.testing.assert_allclose(c.get(), a @ b, rtol=1e-4)
print(f"{platform.name} on {queue.device.name} agrees with NumPy")
