// Four sums in each cycle. `restrict` lets the loads run ahead of the stores, in bursts.
kernel void vector_add(global const int4* restrict a, global const int4* restrict b, global int4* restrict sums,
                       int n) {
  for (int i = 0; i < n; ++i) sums[i] = a[i] + b[i];
}
