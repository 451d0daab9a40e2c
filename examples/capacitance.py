"""Finds the capacitance of a sphere with Bempp-cl (`pip install bempp-cl`), whose kernels run on Weft."""

import bempp_cl.api as bempp
import numpy as np

bempp.set_default_cpu_device_by_name("Weft")
# Bempp's plain kernels, which Weft vectorises. Leave this out for those that are vectorised by hand.
bempp.VECTORIZATION_MODE = "novec"

grid = bempp.shapes.regular_sphere(4)
space = bempp.function_space(grid, "DP", 0)
operator = bempp.operators.boundary.laplace.single_layer(space, space, space, device_interface="opencl")
# The charge density that holds every triangle at a potential of 1.
density = np.linalg.solve(operator.weak_form().to_dense(), grid.volumes)
capacitance = density @ grid.volumes / (4 * np.pi)
print(f"{grid.number_of_elements} triangles have {capacitance:.4f} times the capacitance of the exact sphere")
np.testing.assert_allclose(capacitance, 1, rtol=0.01)
