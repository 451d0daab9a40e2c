// A moving average. The remedy drops `volatile`.
#ifdef REMEDY
#define QUALIFIER
#else
#define QUALIFIER volatile
#endif
kernel void smooth(global float* out, global const QUALIFIER float* in) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += in[i + k];
  out[i] = sum / 8;
}
