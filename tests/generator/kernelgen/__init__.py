"""Random OpenCL kernels with known results, for finding miscompiles."""
