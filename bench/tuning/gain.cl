// Scales the channels of one frame into another, in the same buffer.
kernel void gain(global float* frames, int from, int to, float factor) {
  global const float* in = frames + from + 4 * get_global_id(0);
  global float* out = frames + to + 4 * get_global_id(0);
#ifdef REMEDY
  float pixel[4];
  for (int c = 0; c < 4; ++c) pixel[c] = in[c];
  for (int c = 0; c < 4; ++c) out[c] = factor * pixel[c];
#else
  for (int c = 0; c < 4; ++c) out[c] = factor * in[c];
#endif
}
