// Each spelling gives the machine code of the first.
// RUN: weftc %s --target=x86-64-v3 -DSPELLING=0 -S | grep -P '^\t[a-z]' > %t.whole
// RUN: weftc %s --target=x86-64-v3 -DSPELLING=1 -S | grep -P '^\t[a-z]' | diff %t.whole -
// RUN: weftc %s --target=x86-64-v3 -DSPELLING=2 -S | grep -P '^\t[a-z]' | diff %t.whole -
// RUN: weftc %s --target=x86-64-v3 -DSPELLING=3 -S | grep -P '^\t[a-z]' | diff %t.whole -
kernel void k(global float* restrict out, global const float* restrict x, global const float* restrict y) {
  size_t i = get_global_id(0);
#if SPELLING == 0
  float16 v = vload16(i, x), w = vload16(i, y);
  vstore16(v * 2 + w, i, out);
#elif SPELLING == 1
  for (int j = 0; j < 16; ++j) out[16 * i + j] = x[16 * i + j] * 2 + y[16 * i + j];
#elif SPELLING == 2
  float16 v, w;
  for (int j = 0; j < 16; ++j) v[j] = x[16 * i + j], w[j] = y[16 * i + j];
  vstore16(v * 2 + w, i, out);
#else
  float16 v = vload16(i, x), w = vload16(i, y), sum;
  for (int j = 0; j < 16; ++j) sum[j] = v[j] * 2 + w[j];
  vstore16(sum, i, out);
#endif
}
