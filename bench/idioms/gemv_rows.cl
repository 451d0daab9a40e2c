// y = a x: each work-item walks along one row, and accumulates in memory.
kernel void gemv_rows(global float* y, global const float* a, global const float* x, int n) {
  int i = get_global_id(0);
  if (i < n) {
    y[i] = 0;
    for (int j = 0; j < n; ++j) y[i] += a[i * n + j] * x[j];
  }
}
