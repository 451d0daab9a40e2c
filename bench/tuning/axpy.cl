// BLAS's axpy, with its increment. The remedy makes that a constant.
kernel void axpy(global float* out, global const float* x, global const float* y, float a, int increment) {
#ifdef REMEDY
  increment = 1;
#endif
  int i = get_global_id(0) * increment;
  out[i] = a * x[i] + y[i];
}
